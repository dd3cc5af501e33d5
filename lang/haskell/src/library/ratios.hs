-- A fraction is kept in its lowest terms, with a positive denominator.
data Ratio a = Ratio a a
type Rational = Ratio Integer

(%) :: Integral a => a -> a -> Ratio a
a % b = if b == 0 then error "Ratio has zero denominator" else Ratio (quot a common) (quot b common)
  where common = gcd a b * signum b
numerator :: Ratio a -> a
numerator (Ratio a _) = a
denominator :: Ratio a -> a
denominator (Ratio _ b) = b
fromRational :: Fractional a => Rational -> a
fromRational (Ratio a b) = fromInteger a / fromInteger b
ratioToFractional :: (Integral a, Fractional b) => Ratio a -> b
ratioToFractional (Ratio a b) = fromIntegral a / fromIntegral b

instance Integral a => Num (Ratio a) where
  Ratio a b + Ratio c d = (a * d + c * b) % (b * d)
  Ratio a b * Ratio c d = (a * c) % (b * d)
  negate (Ratio a b) = Ratio (negate a) b
  abs (Ratio a b) = Ratio (abs a) b
  fromInteger n = Ratio (fromInteger n) 1

instance Integral a => Fractional (Ratio a) where
  Ratio a b / Ratio c d = (a * d) % (b * c)

instance Integral a => Real (Ratio a) where
  realToFrac x = ratioToFractional x

instance Integral a => RealFrac (Ratio a) where
  truncate (Ratio a b) = fromIntegral (quot a b)
  floor (Ratio a b) = fromIntegral (div a b)
  ceiling (Ratio a b) = fromIntegral (negate (div (negate a) b))
  round (Ratio a b) = fromIntegral (if twice < b || twice == b && even whole then whole else whole + 1)
    where
      whole = div a b
      twice = 2 * mod a b

instance Show a => Show (Ratio a) where
  show (Ratio a b) = showArgument a ++ " % " ++ showArgument b
  showArgument x = "(" ++ show x ++ ")"

