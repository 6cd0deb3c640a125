import axios from "axios";

const { data } = await axios.post("https://api.shop.example/refunds", { reason: process.argv[2] });
console.log((await axios.get(`https://api.shop.example/refunds/${data.id}`)).data.reason);
