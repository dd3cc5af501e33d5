-- Records: a ball in a box, where each step gives a new record.
local function step(b)
  local x, y = b.x + b.dx, b.y + b.dy
  if x < 0 or x > 1000 then return { x = b.x, y = b.y, dx = -b.dx, dy = b.dy, bounces = b.bounces + 1 } end
  if y < 0 or y > 700 then return { x = b.x, y = b.y, dx = b.dx, dy = -b.dy, bounces = b.bounces + 1 } end
  return { x = x, y = y, dx = b.dx, dy = b.dy, bounces = b.bounces }
end

local total = 0
for k = tonumber(arg[1]), 1, -1 do
  local ball = { x = k % 1000, y = k % 700, dx = k % 13 + 1, dy = k % 7 + 1, bounces = 0 }
  for _ = 1, 10000 do ball = step(ball) end
  total = total + ball.x + ball.y + ball.bounces
end
print(string.format("%d", total))
