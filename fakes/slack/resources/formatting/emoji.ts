// Slack stores an emoji by its short name. These are the ones that agents often write.
const NAMES = `
  👍+1 👎-1 👋wave 👏clap 🙏pray 🙌raised_hands 💪muscle 👌ok_hand 👉point_right 👇point_down 🤝handshake 👀eyes
  😀grinning 😃smiley 😄smile 😁grin 😅sweat_smile 😂joy 🙂slightly_smiling_face 😉wink 😊blush 😍heart_eyes
  😎sunglasses 🤔thinking_face 😕confused 😞disappointed 😢cry 😭sob 😡rage 😱scream 🥳partying_face 🤖robot_face
  ✅white_check_mark ✔heavy_check_mark ☑ballot_box_with_check ❌x ❗exclamation ❓question ⚠warning ⛔no_entry
  🚫no_entry_sign 🛑octagonal_sign 🚨rotating_light 🚧construction ℹinformation_source 🆕new 🆗ok 🆘sos 💯100
  🔴red_circle 🟠large_orange_circle 🟡large_yellow_circle 🟢large_green_circle 🔵large_blue_circle ⚪white_circle
  🎉tada 🎊confetti_ball ✨sparkles ⭐star 🌟star2 🔥fire ⚡zap 💥boom 🚀rocket 🎯dart 🏆trophy 🎁gift ❤heart
  💡bulb 📌pushpin 📎paperclip 🔗link 📝memo 📋clipboard 📄page_facing_up 📁file_folder 📦package 🎫ticket 🏷label
  📊bar_chart 📈chart_with_upwards_trend 📉chart_with_downwards_trend 📅date 📆calendar ⏰alarm_clock ⌛hourglass
  ⏳hourglass_flowing_sand ⏱stopwatch 🔔bell 📣mega 📢loudspeaker 💬speech_balloon 🧵thread 📧e-mail ✉email
  📞telephone_receiver 🔍mag 🔎mag_right 🔒lock 🔓unlock 🔑key 🔧wrench 🔨hammer 🛠hammer_and_wrench ⚙gear 🐛bug
  💰moneybag 💳credit_card 💵dollar 💸money_with_wings 👤bust_in_silhouette 👥busts_in_silhouette 💻computer 🧠brain
  ➡arrow_right ⬅arrow_left ⬆arrow_up ⬇arrow_down 🔄arrows_counterclockwise 🔁repeat ➕heavy_plus_sign ☕coffee`;

const SKIN_TONES = [..."🏻🏼🏽🏾🏿"];
const SINGLE_EMOJI =
  "(?:\\p{Emoji_Presentation}|\\p{Extended_Pictographic}(?=\\uFE0F))\\uFE0F?\\p{Emoji_Modifier}?";

let cache: { names: Map<string, string>; pattern: RegExp } | undefined;

function load(): NonNullable<typeof cache> {
  const pairs = NAMES.trim()
    .split(/\s+/)
    .map(([symbol = "", ...name]): [string, string] => [symbol, name.join("")]);
  return { names: new Map(pairs), pattern: new RegExp(`${SINGLE_EMOJI}(?:\\u200D${SINGLE_EMOJI})*`, "gu") };
}

/** Replaces each emoji with its `:name:`. One that is not listed stays as it is, and `onUnknown` is called. */
export function replaceEmoji(text: string, onUnknown: () => void): string {
  if (!/[\u2100-\uffff]/.test(text)) return text;
  cache ??= load();
  const { names, pattern } = cache;
  return text.replace(pattern, (emoji) => {
    const [symbol = "", ...rest] = emoji.replaceAll("\uFE0F", "");
    const name = names.get(symbol);
    const tone = SKIN_TONES.indexOf(rest.join(""));
    if (name && rest.length === 0) return `:${name}:`;
    if (name && tone >= 0) return `:${name}::skin-tone-${tone + 2}:`;
    onUnknown();
    return emoji;
  });
}
