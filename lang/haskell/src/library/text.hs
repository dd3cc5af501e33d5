ord :: Char -> Int
@_ = ord
chr :: Int -> Char
@_ = chr
isDigit :: Char -> Bool
isDigit c = c >= '0' && c <= '9'
isOctDigit :: Char -> Bool
isOctDigit c = c >= '0' && c <= '7'
isHexDigit :: Char -> Bool
isHexDigit c = elem c "0123456789abcdefABCDEF"
isNumber :: Char -> Bool
@_ = is_digit
isAlpha :: Char -> Bool
@_ = is_alpha
isLetter :: Char -> Bool
@_ = is_alpha
isAlphaNum :: Char -> Bool
@_ = is_alnum
isSpace :: Char -> Bool
@_ = is_space
isUpper :: Char -> Bool
@_ = is_upper
isLower :: Char -> Bool
@_ = is_lower
isAscii :: Char -> Bool
@_ = ord _1 < 128
isAsciiUpper :: Char -> Bool
isAsciiUpper c = c >= 'A' && c <= 'Z'
isAsciiLower :: Char -> Bool
isAsciiLower c = c >= 'a' && c <= 'z'
isControl :: Char -> Bool
isControl c = ord c < 32 || ord c >= 127 && ord c < 160
isPrint :: Char -> Bool
isPrint c = not (isControl c) && ord c /= 173
isPunctuation :: Char -> Bool
isPunctuation c = elem c "!\"#%&'()*,-./:;?@[\\]_{}¡§«¶·»¿–—‘’“”…"
isSymbol :: Char -> Bool
isSymbol c = elem c "$+<=>^`|~¢£¤¥¦¨©¬®¯°±´¸×÷€"
isSeparator :: Char -> Bool
isSeparator c = isSpace c && not (isControl c)
toUpper :: Char -> Char
@_ = change_case upper
toLower :: Char -> Char
@_ = change_case lower
digitToInt :: Char -> Int
digitToInt c
  | isDigit c = ord c - 48
  | isHexDigit c = ord (toLower c) - 87
  | otherwise = error "digitToInt: not a digit"
intToDigit :: Int -> Char
intToDigit n = "0123456789abcdef" !! n

words :: String -> [String]
@_ = map chars (words (from_chars _1))
unwords :: [String] -> String
@_ = chars (unwords (map from_chars _1))
lines :: String -> [String]
lines [] = []
lines text = line : lines (drop (length line + 1) text) where line = takeWhile (/= '\n') text
unlines :: [String] -> String
@_ = chars (unlines (map from_chars _1))

type Text = String
Text.pack :: String -> String
@_ = _1
Text.unpack :: String -> String
@_ = _1
Text.strip :: String -> String
@_ = chars (str_trim (from_chars _1))
Text.toUpper :: String -> String
@_ = chars (upper (from_chars _1))
Text.toLower :: String -> String
@_ = chars (lower (from_chars _1))
Text.length :: String -> Int
@_ = length
Text.reverse :: String -> String
@_ = reverse
Text.words :: String -> [String]
Text.words text = words text
Text.unwords :: [String] -> String
Text.unwords parts = unwords parts
Text.splitOn :: String -> String -> [String]
Text.splitOn separator text = splitOn separator text
Text.replace :: String -> String -> String -> String
@_ = chars (str_replace (from_chars _3) (from_chars _1) (from_chars _2))

print :: Show a => a -> IO ()
putStrLn :: String -> IO ()
@_ = print (from_chars _1)
putStr :: String -> IO ()
@_ = write (from_chars _1)
putChar :: Char -> IO ()
@_ = write
getLine :: IO String
@_ = chars readline

show :: Show a => a -> String
@Int | Integer = chars (show _1)
@Double = chars (float_text _1)
@Float = chars (float_text (single_digits _1))
-- A value as the field of a constructor.
showArgument :: Show a => a -> String
@Int | Integer = chars (enclose_negative (show _1))
@Double = chars (enclose_negative (float_text _1))
@Float = chars (enclose_negative (float_text (single_digits _1)))
showArgument x = show x
showEnclosed :: String -> String
showEnclosed text = if elem ' ' text then "(" ++ text ++ ")" else text
showList :: Show a => [a] -> String
showList xs = "[" ++ intercalate "," (map show xs) ++ "]"
showEscaped :: Char -> String -> String
showEscaped _ [] = []
showEscaped quote (c : rest) = escaped ++ showEscaped quote rest
  where
    next = take 1 rest
    controls = "NUL SOH STX ETX EOT ENQ ACK a b t n v f r SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"
    escaped
      | c == quote || c == '\\' = ['\\', c]
      | ord c > 127 = '\\' : show (ord c) ++ (if any isDigit next then "\\&" else "")
      | ord c == 127 = "\\DEL"
      | ord c == 14 && next == "H" = "\\SO\\&"
      | c < ' ' = '\\' : words controls !! ord c
      | otherwise = [c]

instance Show Char where
  show c = "'" ++ showEscaped '\'' [c] ++ "'"
  showList text = "\"" ++ showEscaped '"' text ++ "\""

instance Show a => Show [a] where
  show xs = showList xs

instance Show () where
  show _ = "()"

instance (Show a, Show b) => Show (a, b) where
  show (a, b) = "(" ++ show a ++ "," ++ show b ++ ")"

instance (Show a, Show b, Show c) => Show (a, b, c) where
  show (a, b, c) = "(" ++ intercalate "," [show a, show b, show c] ++ ")"

instance (Show a, Show b, Show c, Show d) => Show (a, b, c, d) where
  show (a, b, c, d) = "(" ++ intercalate "," [show a, show b, show c, show d] ++ ")"

instance (Show a, Show b, Show c, Show d, Show e) => Show (a, b, c, d, e) where
  show (a, b, c, d, e) = "(" ++ intercalate "," [show a, show b, show c, show d, show e] ++ ")"

shows :: Show a => a -> String -> String
shows x rest = show x ++ rest
showIntAtBase :: Integral a => a -> (Int -> Char) -> a -> String -> String
showIntAtBase base digit n rest
  | n < 0 = error "showIntAtBase: applied to a negative number"
  | n < base = digit (fromIntegral n) : rest
  | otherwise = showIntAtBase base digit (quot n base) (digit (fromIntegral (rem n base)) : rest)
showHex :: Integral a => a -> String -> String
showHex n rest = showIntAtBase 16 intToDigit n rest
showOct :: Integral a => a -> String -> String
showOct n rest = showIntAtBase 8 intToDigit n rest
showFFloat :: RealFloat a => Maybe Int -> a -> String -> String
showFFloat Nothing x rest = formatPlain x ++ rest
showFFloat (Just places) x rest = formatFixed places x ++ rest

read :: Read a => String -> a
read text = case readMaybe text of
  Just value -> value
  Nothing -> error "read: no parse"
readMaybe :: Read a => String -> Maybe a
@Int = maybe_map small_int (read_whole (from_chars _1))
@Integer = read_whole (from_chars _1)
@Double = read_float (from_chars _1)
@Float = maybe_map single (read_float (from_chars _1))
reads :: Read a => String -> [(a, String)]
reads text = [(value, rest) | Just value <- [readMaybe number]]
  where (number, rest) = splitAt (numberLength text) text
numberLength :: String -> Int
@_ = number_length (from_chars _1)
readHex :: Integral a => String -> [(a, String)]
readHex text = [(foldl (\n c -> n * 16 + fromIntegral (digitToInt c)) 0 digits, rest) | not (null digits)]
  where (digits, rest) = span isHexDigit text

-- Only a list of plain numbers can be read, since it is cut at each comma.
readElement :: Read a => String -> Maybe a
@Int = maybe_map small_int (read_whole (from_chars _1))
@Integer = read_whole (from_chars _1)
@Double = read_float (from_chars _1)

instance Read a => Read [a] where
  readMaybe text = case Text.strip text of
    '[' : rest | isSuffixOf "]" rest -> if all isSpace (init rest) then Just [] else mapM readElement (splitOn "," (init rest))
    _ -> Nothing

instance Read Bool where
  readMaybe text = lookup (words text) [(["True"], True), (["False"], False)]

-- The parts of `printf`.
printfResult :: Monad m => String -> m a
@IO = write (from_chars _1)
@List = _1
formatWhole :: Integral a => a -> String
@_ = chars (show _1)
formatHex :: Integral a => a -> String
@_ = chars (hex_text _1)
formatUpperHex :: Integral a => a -> String
@_ = chars (upper (hex_text _1))
formatOctal :: Integral a => a -> String
formatOctal n = showOct n ""
formatBinary :: Integral a => a -> String
formatBinary n = showIntAtBase 2 intToDigit n ""
formatChar :: Char -> String
@_ = [_1]
formatText :: String -> String
@_ = _1
formatFixed :: RealFloat a => Int -> a -> String
@Double = chars (fixed_digits _1 _2)
@Float = chars (fixed_digits _1 (single_digits _2))
formatPlain :: RealFloat a => a -> String
@Double = chars (show _1)
@Float = chars (show (single_digits _1))
formatSigned :: String -> String
formatSigned text = if take 1 text == "-" then text else '+' : text
formatLeft :: Int -> String -> String
@_ = chars (pad_right _1 (from_chars _2))
formatRight :: Int -> String -> String
@_ = chars (pad_left _1 (from_chars _2))
formatZeros :: Int -> String -> String
formatZeros width text = sign ++ replicate (width - length text) '0' ++ digits
  where (sign, digits) = span (`elem` "+-") text

