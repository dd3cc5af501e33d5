-- Floats: escape times over the Mandelbrot set, 1,000 points a row.
local function escape(cx, cy)
  local x, y, n = 0, 0, 0
  while n < 200 and x * x + y * y <= 4.0 do
    x, y, n = x * x - y * y + cx, 2.0 * x * y + cy, n + 1
  end
  return n
end

local size, total = tonumber(arg[1]), 0
for i = 0, size - 1 do
  local cy = 2.0 * i / size - 1.0
  for column = 0, 999 do total = total + escape(column * 0.003 - 2.0, cy) end
end
print(string.format("%d", total))
