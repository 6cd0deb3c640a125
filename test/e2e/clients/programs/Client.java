import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

class Client {
  public static void main(String[] args) throws Exception {
    HttpClient client = HttpClient.newHttpClient();
    HttpRequest.Builder refunds = HttpRequest.newBuilder(URI.create("https://api.shop.example/refunds"));
    String record = "{\"reason\":\"" + args[0] + "\"}";
    client.send(refunds.POST(HttpRequest.BodyPublishers.ofString(record)).build(), HttpResponse.BodyHandlers.discarding());
    String listed = client.send(refunds.GET().build(), HttpResponse.BodyHandlers.ofString()).body();
    System.out.println(listed.replaceAll(".*\"reason\":\"([^\"]*)\".*", "$1"));
  }
}
