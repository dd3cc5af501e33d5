-- Integer loops: the lengths of Collatz sequences.
local function collatz(n)
  local count = 0
  while n ~= 1 do
    if n % 2 == 0 then n = n / 2 else n = 3 * n + 1 end
    count = count + 1
  end
  return count
end

local total = 0
for i = tonumber(arg[1]), 1, -1 do total = total + collatz(i % 50000 + 1) end
print(string.format("%d", total))
