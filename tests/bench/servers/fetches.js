const [url, count] = process.argv.slice(2);
const start = performance.now();
const fetches = Array.from({ length: Number(count) }, async () => (await fetch(url)).text());
Promise.all(fetches).then((bodies) => {
  const answered = bodies.filter((body) => body === "late").length;
  console.log(`${answered} ${Math.round(performance.now() - start)}`);
});
