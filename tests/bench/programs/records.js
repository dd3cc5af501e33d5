// Records: a ball in a box, where each step gives a new record.
function step(b) {
  const x = b.x + b.dx;
  const y = b.y + b.dy;
  if (x < 0 || x > 1000) return { x: b.x, y: b.y, dx: -b.dx, dy: b.dy, bounces: b.bounces + 1 };
  if (y < 0 || y > 700) return { x: b.x, y: b.y, dx: b.dx, dy: -b.dy, bounces: b.bounces + 1 };
  return { x, y, dx: b.dx, dy: b.dy, bounces: b.bounces };
}

function toss(k) {
  let ball = { x: k % 1000, y: k % 700, dx: (k % 13) + 1, dy: (k % 7) + 1, bounces: 0 };
  for (let n = 10000; n > 0; n--) ball = step(ball);
  return ball.x + ball.y + ball.bounces;
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += toss(i);
console.log(String(total));
