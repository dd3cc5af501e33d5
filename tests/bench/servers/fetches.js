const [url, count] = process.argv.slice(2);
const fetches = Array.from({ length: Number(count) }, async () => (await fetch(url)).text());
Promise.all(fetches).then((bodies) => console.log(String(bodies.filter((body) => body === "late").length)));
