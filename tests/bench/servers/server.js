const http = require("node:http");

const server = http.createServer((request, response) => {
  const [path, query] = request.url.split("?");
  response.statusCode = path === "/hello" ? 200 : 404;
  response.setHeader("content-type", "text/plain; charset=utf-8");
  response.end(`Hello, ${new URLSearchParams(query).get("name") ?? "you"}!`);
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
