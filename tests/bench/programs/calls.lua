-- Calls: doubly recursive Fibonacci numbers.
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + fib(23 + i % 5) end
print(string.format("%d", total))
