(:) :: a -> [a] -> [a]
@any = stream_cons _1 (\_ -> _s2)
@_ = _1 : _2
(++) :: [a] -> [a] -> [a]
@any = stream_append _s1 (\_ -> _s2)
@_ = _1 ++ _2
toList :: Foldable t => t a -> [a]
@any = _s1
@_ = _1
null :: Foldable t => t a -> Bool
@cuts = is_nothing (stream_step _s1)
@_ = is_empty
length :: Foldable t => t a -> Int
@_ = length
genericLength :: Num n => [a] -> n
genericLength xs = fromIntegral (length xs)
head :: [a] -> a
@cuts = stream_index 0 _s1
@_ = head
tail :: [a] -> [a]
@any = stream_drop 1 _s1
@_ = tail
last :: [a] -> a
@_ = last
init :: [a] -> [a]
init [] = error "init of an empty list"
init xs = take (length xs - 1) xs
uncons :: [a] -> Maybe (a, [a])
uncons [] = Nothing
uncons (x : xs) = Just (x, xs)
singleton :: a -> [a]
@_ = [_1]
(!!) :: [a] -> Int -> a
@cuts = stream_index _2 _s1
@_ = index _2 _1
genericIndex :: Integral n => [a] -> n -> a
@cuts = stream_index (whole_to_int _2) _s1
genericIndex xs n = xs !! fromIntegral n
reverse :: [a] -> [a]
@_ = reverse

map :: (a -> b) -> [a] -> [b]
@any = stream_map _1 _s2
@_ = map
filter :: (a -> Bool) -> [a] -> [a]
@any = stream_filter _1 _s2
@_ = filter
concat :: Foldable t => t [a] -> [a]
@any = stream_concat_map id _s1
@_ = concat
concatMap :: Foldable t => (a -> [b]) -> t a -> [b]
@any = stream_concat_map _1 _s2
@_ = concatMap
partition :: (a -> Bool) -> [a] -> ([a], [a])
@_ = partition

foldl :: Foldable t => (b -> a -> b) -> b -> t a -> b
@_ = foldl
foldl' :: Foldable t => (b -> a -> b) -> b -> t a -> b
@_ = foldl
foldr :: Foldable t => (a -> b -> b) -> b -> t a -> b
@_ = foldr
foldr' :: Foldable t => (a -> b -> b) -> b -> t a -> b
@_ = foldr
foldl1 :: (a -> a -> a) -> [a] -> a
foldl1 f xs = foldl f (head xs) (tail xs)
foldl1' :: (a -> a -> a) -> [a] -> a
foldl1' f xs = foldl1 f xs
foldr1 :: (a -> a -> a) -> [a] -> a
foldr1 f xs = foldl1 (flip f) (reverse xs)
scanl :: (b -> a -> b) -> b -> [a] -> [b]
@any = stream_scanl _1 _2 _s3
@_ = scanl
scanl' :: (b -> a -> b) -> b -> [a] -> [b]
@any = stream_scanl _1 _2 _s3
@_ = scanl
scanl1 :: (a -> a -> a) -> [a] -> [a]
@any = stream_scanl1 _1 _s2
scanl1 _ [] = []
scanl1 f (x : xs) = scanl f x xs
scanr :: (a -> b -> b) -> b -> [a] -> [b]
scanr f start xs = reverse (scanl (flip f) start (reverse xs))
scanr1 :: (a -> a -> a) -> [a] -> [a]
scanr1 f xs = reverse (scanl1 (flip f) (reverse xs))
mapAccumL :: (s -> a -> (s, b)) -> s -> [a] -> (s, [b])
mapAccumL f start xs = second reverse (foldl step (start, []) xs)
  where step (state, done) x = second (: done) (f state x)
mapAccumR :: (s -> a -> (s, b)) -> s -> [a] -> (s, [b])
mapAccumR f start xs = second reverse (mapAccumL f start (reverse xs))

sum :: (Foldable t, Num a) => t a -> a
@Int | Integer | Double = sum
sum xs = foldl (+) 0 xs
product :: (Foldable t, Num a) => t a -> a
@Int | Integer | Double = product
product xs = foldl (*) 1 xs
maximum :: (Foldable t, Ord a) => t a -> a
@nan = maximum (map unless_nan _1)
@_ = maximum
maximum xs = foldl1 max (toList xs)
minimum :: (Foldable t, Ord a) => t a -> a
@nan = minimum (map unless_nan _1)
@_ = minimum
maximumBy :: Foldable t => (a -> a -> Ordering) -> t a -> a
maximumBy order xs = foldl1 (\best x -> if order best x == GT then best else x) (toList xs)
minimumBy :: Foldable t => (a -> a -> Ordering) -> t a -> a
minimumBy order xs = foldl1 (\best x -> if order best x == GT then x else best) (toList xs)
and :: Foldable t => t Bool -> Bool
@cuts = stream_all id _s1
@_ = all id
or :: Foldable t => t Bool -> Bool
@cuts = stream_any id _s1
@_ = any id
all :: Foldable t => (a -> Bool) -> t a -> Bool
@cuts = stream_all _1 _s2
@_ = all
any :: Foldable t => (a -> Bool) -> t a -> Bool
@cuts = stream_any _1 _s2
@_ = any

elem :: (Foldable t, Eq a) => a -> t a -> Bool
@cuts = stream_any (eq _1) _s2
@_ = elem
notElem :: (Foldable t, Eq a) => a -> t a -> Bool
@cuts = not (stream_any (eq _1) _s2)
@_ = not (elem _1 _2)
find :: Foldable t => (a -> Bool) -> t a -> Maybe a
@cuts = stream_first (stream_filter _1 _s2)
@_ = find
findIndex :: (a -> Bool) -> [a] -> Maybe Int
@cuts = stream_find_index _1 _s2
@_ = find_index
elemIndex :: Eq a => a -> [a] -> Maybe Int
@cuts = stream_find_index (eq _1) _s2
@_ = find_index (eq _1) _2
findIndices :: (a -> Bool) -> [a] -> [Int]
findIndices passes xs = [position | (position, x) <- zip [0 .. length xs] xs, passes x]
elemIndices :: Eq a => a -> [a] -> [Int]
elemIndices x xs = findIndices (== x) xs
lookup :: Eq k => k -> [(k, v)] -> Maybe v
@cuts = stream_lookup _1 _s2
lookup _ [] = Nothing
lookup key ((k, value) : rest) = if k == key then Just value else lookup key rest

take :: Int -> [a] -> [a]
@cuts = stream_take _1 _s2
@_ = take
drop :: Int -> [a] -> [a]
@any = stream_drop _1 _s2
@_ = drop
genericTake :: Integral n => n -> [a] -> [a]
@cuts = stream_take (whole_to_int _1) _s2
genericTake n xs = take (fromIntegral n) xs
genericDrop :: Integral n => n -> [a] -> [a]
genericDrop n xs = drop (fromIntegral n) xs
genericSplitAt :: Integral n => n -> [a] -> ([a], [a])
genericSplitAt n xs = splitAt (fromIntegral n) xs
takeWhile :: (a -> Bool) -> [a] -> [a]
@cuts = stream_take_while _1 _s2
@_ = take_while
dropWhile :: (a -> Bool) -> [a] -> [a]
@any = stream_drop_while _1 _s2
@_ = drop_while
dropWhileEnd :: (a -> Bool) -> [a] -> [a]
dropWhileEnd passes xs = reverse (dropWhile passes (reverse xs))
splitAt :: Int -> [a] -> ([a], [a])
splitAt n xs = (take n xs, drop n xs)
span :: (a -> Bool) -> [a] -> ([a], [a])
span passes xs = (start, drop (length start) xs) where start = takeWhile passes xs
break :: (a -> Bool) -> [a] -> ([a], [a])
break stops xs = span (not . stops) xs
chunksOf :: Int -> [a] -> [[a]]
@_ = chunks
inits :: [a] -> [[a]]
inits xs = [take n xs | n <- [0 .. length xs]]
tails :: [a] -> [[a]]
tails [] = [[]]
tails xs = xs : tails (tail xs)
group :: Eq a => [a] -> [[a]]
group xs = groupBy (==) xs
groupBy :: (a -> a -> Bool) -> [a] -> [[a]]
groupBy _ [] = []
groupBy same (x : xs) = (x : run) : groupBy same (drop (length run) xs) where run = takeWhile (same x) xs

isPrefixOf :: Eq a => [a] -> [a] -> Bool
@cuts = stream_starts_with _1 _s2
isPrefixOf [] _ = True
isPrefixOf (x : xs) (y : ys) = x == y && isPrefixOf xs ys
isPrefixOf _ _ = False
isSuffixOf :: Eq a => [a] -> [a] -> Bool
isSuffixOf end xs = drop (length xs - length end) xs == end
isInfixOf :: Eq a => [a] -> [a] -> Bool
isInfixOf part xs = isPrefixOf part xs || not (null xs) && isInfixOf part (tail xs)
isSubsequenceOf :: Eq a => [a] -> [a] -> Bool
isSubsequenceOf [] _ = True
isSubsequenceOf _ [] = False
isSubsequenceOf (x : xs) (y : ys) = isSubsequenceOf (if x == y then xs else x : xs) ys
stripPrefix :: Eq a => [a] -> [a] -> Maybe [a]
stripPrefix start xs = if isPrefixOf start xs then Just (drop (length start) xs) else Nothing
splitOn :: Eq a => [a] -> [a] -> [[a]]
splitOn [] xs = [] : map (: []) xs
splitOn separator xs = go [] xs
  where
    go part [] = [reverse part]
    go part rest
      | isPrefixOf separator rest = reverse part : go [] (drop (length separator) rest)
      | otherwise = go (head rest : part) (tail rest)

splitWhen :: (a -> Bool) -> [a] -> [[a]]
splitWhen stops xs = case break stops xs of
  (part, []) -> [part]
  (part, _ : rest) -> part : splitWhen stops rest
splitOneOf :: Eq a => [a] -> [a] -> [[a]]
splitOneOf separators xs = splitWhen (`elem` separators) xs
wordsBy :: (a -> Bool) -> [a] -> [[a]]
wordsBy stops xs = filter (not . null) (splitWhen stops xs)

replicate :: Int -> a -> [a]
@_ = replicate
genericReplicate :: Integral n => n -> a -> [a]
genericReplicate n x = replicate (fromIntegral n) x
repeat :: a -> [a]
@always = stream_iterate id _1
iterate :: (a -> a) -> a -> [a]
@always = stream_iterate _1 _2
iterate' :: (a -> a) -> a -> [a]
@always = stream_iterate _1 _2
cycle :: [a] -> [a]
@always = stream_cycle _1
unfoldr :: (s -> Maybe (a, s)) -> s -> [a]
@long = stream_unfold _1 _2
unfoldr next seed = case next seed of
  Nothing -> []
  Just (x, later) -> x : unfoldr next later

zip :: [a] -> [b] -> [(a, b)]
@all = stream_zip _s1 _s2
@_ = zip
zipWith :: (a -> b -> c) -> [a] -> [b] -> [c]
@all = stream_zip_with _1 _s2 _s3
@_ = zip_with
zip3 :: [a] -> [b] -> [c] -> [(a, b, c)]
@all = stream_zip3 _s1 _s2 _s3
zip3 xs ys zs = zipWith (\x (y, z) -> (x, y, z)) xs (zip ys zs)
zipWith3 :: (a -> b -> c -> d) -> [a] -> [b] -> [c] -> [d]
@all = stream_zip_with id (stream_zip_with _1 _s2 _s3) _s4
zipWith3 f xs ys zs = zipWith (\x (y, z) -> f x y z) xs (zip ys zs)
zip4 :: [a] -> [b] -> [c] -> [d] -> [(a, b, c, d)]
zip4 ws xs ys zs = zipWith (\(w, x) (y, z) -> (w, x, y, z)) (zip ws xs) (zip ys zs)
unzip :: [(a, b)] -> ([a], [b])
@_ = unzip
unzip3 :: [(a, b, c)] -> ([a], [b], [c])
unzip3 xs = ([a | (a, _, _) <- xs], [b | (_, b, _) <- xs], [c | (_, _, c) <- xs])

sort :: Ord a => [a] -> [a]
@nan = sort (map unless_nan _1)
@_ = sort
sortOn :: Ord k => (a -> k) -> [a] -> [a]
@nan = sort_by_number
@_ = sort_by
sortBy :: (a -> a -> Ordering) -> [a] -> [a]
@_ = sort_in_order
insert :: Ord a => a -> [a] -> [a]
insert x xs = insertBy compare x xs
insertBy :: (a -> a -> Ordering) -> a -> [a] -> [a]
insertBy _ x [] = [x]
insertBy order x (y : ys) = if order x y == GT then y : insertBy order x ys else x : y : ys
nub :: Eq a => [a] -> [a]
@any = stream_unique [] _s1
@_ = unique
nubBy :: (a -> a -> Bool) -> [a] -> [a]
nubBy _ [] = []
nubBy same (x : xs) = x : nubBy same (filter (not . same x) xs)
delete :: Eq a => a -> [a] -> [a]
delete x xs = deleteBy (==) x xs
deleteBy :: (a -> a -> Bool) -> a -> [a] -> [a]
deleteBy _ _ [] = []
deleteBy same x (y : ys) = if same x y then ys else y : deleteBy same x ys
(\\) :: Eq a => [a] -> [a] -> [a]
@any = stream_without _2 _s1
xs \\ ys = foldl (flip delete) xs ys
union :: Eq a => [a] -> [a] -> [a]
union xs ys = xs ++ filter (`notElem` xs) (nub ys)
intersect :: Eq a => [a] -> [a] -> [a]
intersect xs ys = filter (`elem` ys) xs

unionBy :: (a -> a -> Bool) -> [a] -> [a] -> [a]
unionBy same xs ys = xs ++ foldl (flip (deleteBy same)) (nubBy same ys) xs
intersectBy :: (a -> a -> Bool) -> [a] -> [a] -> [a]
intersectBy same xs ys = [x | x <- xs, any (same x) ys]

intersperse :: a -> [a] -> [a]
@_ = intersperse
intercalate :: [a] -> [[a]] -> [a]
@_ = concat (intersperse _1 _2)
transpose :: [[a]] -> [[a]]
@_ = transpose
subsequences :: [a] -> [[a]]
@long = stream_subsequences _1
subsequences xs = foldl (\found x -> found ++ map (++ [x]) found) [[]] xs
-- In GHC's order: each element in turn goes into every place but the last among those before it.
permutations :: [a] -> [[a]]
@long = stream_permutations _1
permutations xs = xs : concatMap moving [1 .. length xs - 1]
  where
    moving n =
      [ take place start ++ xs !! n : drop place start ++ drop (n + 1) xs
      | start <- permutations (reverse (take n xs)), place <- [0 .. n - 1] ]

