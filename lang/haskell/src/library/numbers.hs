-- A Float has single precision, so each result is rounded to that.

(+) :: Num a => a -> a -> a
@Int | Integer | Double = _1 + _2
@Float = single (_1 + _2)
@Wrapping = wrapping_add
(-) :: Num a => a -> a -> a
@Int | Integer | Double = _1 - _2
@Float = single (_1 - _2)
@Wrapping = wrapping_sub
a - b = a + negate b
(*) :: Num a => a -> a -> a
@Int | Integer | Double = _1 * _2
@Float = single (_1 * _2)
@Wrapping = wrapping_mul
negate :: Num a => a -> a
@Int | Integer | Double | Float = -_1
abs :: Num a => a -> a
@Int | Integer | Double | Float = abs
signum :: Num a => a -> a
@Int = cmp _1 0
signum x = if x > 0 then 1 else if x < 0 then -1 else x
subtract :: Num a => a -> a -> a
@Int | Integer | Double = _2 - _1
subtract a b = b - a
(/) :: Fractional a => a -> a -> a
@Double = float_div _1 _2
@Float = single (float_div _1 _2)
recip :: Fractional a => a -> a
recip x = 1 / x

div :: Integral a => a -> a -> a
@Int = floor_div
@Integer = big_floor_div
mod :: Integral a => a -> a -> a
@Int = floor_mod
@Integer = big_floor_mod
quot :: Integral a => a -> a -> a
@Int | Integer = _1 / _2
rem :: Integral a => a -> a -> a
@Int = _1 % _2
@Integer = big_rem
divMod :: Integral a => a -> a -> (a, a)
divMod a b = (div a b, mod a b)
quotRem :: Integral a => a -> a -> (a, a)
quotRem a b = (quot a b, rem a b)
even :: Integral a => a -> Bool
@Int = even
even n = rem n 2 == 0
odd :: Integral a => a -> Bool
@Int = odd
odd n = rem n 2 /= 0
gcd :: Integral a => a -> a -> a
@Int = gcd
@Integer = big_gcd
lcm :: Integral a => a -> a -> a
@Int = lcm
@Integer = big_lcm

(^) :: (Num a, Integral b) => a -> b -> a
@Int Int = int_power _1 _2
@Int Integer = int_power _1 (small_int _2)
@Integer Int = big_pow _1 _2
@Integer Integer = big_pow _1 (small_int _2)
-- The products are GHC's, so that they round alike.
x ^ n
  | n < 0 = error "Negative exponent"
  | n == 0 = 1
  | otherwise = powerTimes 1 x (fromIntegral n)
powerTimes :: Num a => a -> a -> Int -> a
powerTimes factor x n
  | n == 1 = x * factor
  | otherwise = powerTimes (if even n then factor else x * factor) (x * x) (quot n 2)
(^^) :: (Fractional a, Integral b) => a -> b -> a
x ^^ n = if n >= 0 then x ^ n else 1 / x ^ negate n
(**) :: Floating a => a -> a -> a
@Double = float_power _1 _2
@Float = single (float_power _1 _2)

fromIntegral :: (Integral a, Num b) => a -> b
@Int Int | Integer Integer = _1
@Int Integer = big
@Int Double = to_float
@Int Float = single (to_float _1)
@Integer Int = small_int
@Integer Double = big_to_float
@Integer Float = single (big_to_float _1)
fromIntegral n = fromInteger (toInteger n)
fromInteger :: Num a => Integer -> a
fromInteger n = fromIntegral n
toInteger :: Integral a => a -> Integer
toInteger n = fromIntegral n
realToFrac :: (Real a, Fractional b) => a -> b
@Double Double | Float _ = _1
@Double Float = single
realToFrac n = fromIntegral n
float2Double :: Float -> Double
@_ = _1
double2Float :: Double -> Float
@_ = single
truncate :: (RealFrac a, Integral b) => a -> b
@Double Int | Float Int = to_int
@Double Integer | Float Integer = big_from_float
floor :: (RealFrac a, Integral b) => a -> b
@Double Int | Float Int = to_int (floor _1)
@Double Integer | Float Integer = big_from_float (floor _1)
ceiling :: (RealFrac a, Integral b) => a -> b
@Double Int | Float Int = to_int (ceil _1)
@Double Integer | Float Integer = big_from_float (ceil _1)
round :: (RealFrac a, Integral b) => a -> b
@Double Int | Float Int = to_int (round_to 0 _1)
@Double Integer | Float Integer = big_from_float (round_to 0 _1)
properFraction :: (RealFrac a, Integral b) => a -> (b, a)
properFraction x = (whole, x - fromIntegral whole) where whole = truncate x
mod' :: Real a => a -> a -> a
mod' a b = a - fromIntegral (floor (a / b) :: Int) * b
isNaN :: RealFloat a => a -> Bool
@_ = is_nan
isInfinite :: RealFloat a => a -> Bool
@_ = abs _1 == exp 1000.0

pi :: Floating a => a
@Double = pi
@Float = single pi
sqrt :: Floating a => a -> a
@Double = sqrt
@Float = single (sqrt _1)
exp :: Floating a => a -> a
@Double = exp
@Float = single (exp _1)
log :: Floating a => a -> a
@Double = log
@Float = single (log _1)
logBase :: Floating a => a -> a -> a
logBase base x = log x / log base
sin :: Floating a => a -> a
@Double = sin
@Float = single (sin _1)
cos :: Floating a => a -> a
@Double = cos
@Float = single (cos _1)
tan :: Floating a => a -> a
@Double = tan
@Float = single (tan _1)
asin :: Floating a => a -> a
@Double = asin
@Float = single (asin _1)
acos :: Floating a => a -> a
@Double = acos
@Float = single (acos _1)
atan :: Floating a => a -> a
@Double = atan
@Float = single (atan _1)
atan2 :: RealFloat a => a -> a -> a
@Double = atan2

(.&.) :: Bits a => a -> a -> a
@Int = bit_and
@Integer = big_bitwise bit_and
(.|.) :: Bits a => a -> a -> a
@Int = bit_or
@Integer = big_bitwise bit_or
xor :: Bits a => a -> a -> a
@Int = bit_xor
@Integer = big_bitwise bit_xor
complement :: Bits a => a -> a
@Int = bit_xor _1 (-1)
complement n = -1 - n
shiftL :: Bits a => a -> Int -> a
@Int = shift_left
@Integer = big_shift_left
shiftR :: Bits a => a -> Int -> a
@Int = shift_right
@Integer = big_shift_right
shift :: Bits a => a -> Int -> a
shift n places = if places >= 0 then shiftL n places else shiftR n (negate places)
bit :: Bits a => Int -> a
bit place = shiftL 1 place
testBit :: Bits a => a -> Int -> Bool
testBit n place = odd (shiftR n place)
setBit :: Bits a => a -> Int -> a
setBit n place = n .|. bit place
clearBit :: Bits a => a -> Int -> a
clearBit n place = n .&. complement (bit place)
complementBit :: Bits a => a -> Int -> a
complementBit n place = xor n (bit place)
popCount :: Bits a => a -> Int
@Int = count_ones
popCount n
  | n < 0 = negate (popCount (negate n))
  | n == 0 = 0
  | otherwise = fromEnum (odd n) + popCount (shiftR n 1)
finiteBitSize :: Int -> Int
finiteBitSize _ = 64
countLeadingZeros :: Int -> Int
countLeadingZeros n = length (takeWhile (not . testBit n) [63, 62 .. 0])
countTrailingZeros :: Int -> Int
countTrailingZeros n = length (takeWhile (not . testBit n) [0 .. 63])

minBound :: Bounded a => a
@Int = -9223372036854775807 - 1
@Char = chr 0
maxBound :: Bounded a => a
@Int = 9223372036854775807
@Char = chr 1114111
fromEnum :: Enum a => a -> Int
@Int = _1
@Integer = small_int
@Char = ord
@Double | Float = to_int
toEnum :: Enum a => Int -> a
@Int = _1
@Integer = big
@Char = chr
@Double | Float = to_float
succ :: Enum a => a -> a
@Int = _1 + 1
@Integer = _1 + big 1
@Double = _1 + 1.0
@Float = single (_1 + 1.0)
succ x = toEnum (fromEnum x + 1)
pred :: Enum a => a -> a
@Int = _1 - 1
@Integer = _1 - big 1
@Double = _1 - 1.0
@Float = single (_1 - 1.0)
pred x = toEnum (fromEnum x - 1)

-- The stream of a range depends on its type, and is chosen in `emit/method.rs`.
enumFrom :: Enum a => a -> [a]
@always = ()
@Char = map chr [ord _1 .. 55295]
enumFromThen :: Enum a => a -> a -> [a]
@always = ()
enumFromTo :: Enum a => a -> a -> [a]
@long = ()
@Int = [_1 .. _2]
@Char = char_range
@Integer = big_range _1 (big 1) _2
@Double = float_range _1 1.0 _2
@Float = map single (float_range _1 1.0 _2)
enumFromTo from to = map toEnum [fromEnum from .. fromEnum to]
enumFromThenTo :: Enum a => a -> a -> a -> [a]
@long = ()
@Int = range_then
@Integer = big_range_then
@Double = float_range_then
@Float = single_range_then
enumFromThenTo from next to = map toEnum [fromEnum from, fromEnum next .. fromEnum to]

