-- Closures: composes 100 capturing functions into one, and calls it 100 times.
local function affine(a, b)
  return function(x) return (a * x + b) % 65521 end
end

local function after(f, g)
  return function(x) return g(f(x)) end
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do
  local f = affine(1, 0)
  for n = 99, 1, -1 do f = after(f, affine(n + 1, i % 1000)) end
  for x = 100, 1, -1 do total = total + f(x) end
end
print(string.format("%d", total))
