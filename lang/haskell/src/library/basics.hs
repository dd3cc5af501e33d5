data Int
data Integer
data Double
data Float
data Char
data IO a
data Bool = False | True deriving (Show, Enum, Bounded)
data Maybe a = Nothing | Just a deriving Show
data Either a b = Left a | Right b deriving Show
data Ordering = LT | EQ | GT deriving (Show, Enum, Bounded)
data Down a = Down a
type String = [Char]
type Int64 = Int

($) :: (a -> b) -> a -> b
($!) :: (a -> b) -> a -> b
(&) :: a -> (a -> b) -> b
(.) :: (b -> c) -> (a -> b) -> a -> c
flip :: (a -> b -> c) -> b -> a -> c
id :: a -> a
@_ = _1
const :: a -> b -> a
@_ = _1
seq :: a -> b -> b
@_ = _2
error :: String -> a
@_ = error (from_chars _1)
undefined :: a
@_ = error "undefined"
assert :: Bool -> a -> a
@_ = if _1 then _2 else error "assertion failed"
on :: (b -> b -> c) -> (a -> b) -> a -> a -> c
on combine key x y = combine (key x) (key y)
until :: (a -> Bool) -> (a -> a) -> a -> a
until done next x = if done x then x else until done next (next x)
fix :: ((a -> b) -> a -> b) -> a -> b
fix f x = f (\y -> fix f y) x
(>>>) :: (a -> b) -> (b -> c) -> a -> c
@_ = _2 (_1 _3)

otherwise :: Bool
@_ = true
not :: Bool -> Bool
@_ = not
(&&) :: Bool -> Bool -> Bool
@_ = _1 && _2
(||) :: Bool -> Bool -> Bool
@_ = _1 || _2
bool :: a -> a -> Bool -> a
@_ = if _3 then _2 else _1

(==) :: Eq a => a -> a -> Bool
@_ = _1 == _2
(/=) :: Eq a => a -> a -> Bool
@_ = _1 != _2
(<) :: Ord a => a -> a -> Bool
@_ = _1 < _2
(<=) :: Ord a => a -> a -> Bool
@_ = _1 <= _2
(>) :: Ord a => a -> a -> Bool
@_ = _1 > _2
(>=) :: Ord a => a -> a -> Bool
@_ = _1 >= _2
min :: Ord a => a -> a -> a
@nan = min (unless_nan _1) (unless_nan _2)
@_ = min
max :: Ord a => a -> a -> a
@nan = max (unless_nan _1) (unless_nan _2)
@_ = max
max a b = if a <= b then b else a
compare :: Ord a => a -> a -> Ordering
@nan = int_to_ordering (cmp (unless_nan _1) (unless_nan _2))
@_ = int_to_ordering (cmp _1 _2)
comparing :: Ord k => (a -> k) -> a -> a -> Ordering
@nan = comparing_numbers
@_ = comparing

fst :: (a, b) -> a
@_ = fst
snd :: (a, b) -> b
@_ = snd
swap :: (a, b) -> (b, a)
swap (a, b) = (b, a)
curry :: ((a, b) -> c) -> a -> b -> c
@_ = _1 (_2, _3)
uncurry :: (a -> b -> c) -> (a, b) -> c
uncurry f (a, b) = f a b
first :: (a -> c) -> (a, b) -> (c, b)
first f (a, b) = (f a, b)
second :: (b -> c) -> (a, b) -> (a, c)
second f (a, b) = (a, f b)
bimap :: (a -> c) -> (b -> d) -> (a, b) -> (c, d)
bimap f g (a, b) = (f a, g b)
(***) :: (a -> c) -> (b -> d) -> (a, b) -> (c, d)
(***) f g (a, b) = (f a, g b)
(&&&) :: (a -> b) -> (a -> c) -> a -> (b, c)
(&&&) f g x = (f x, g x)

maybe :: b -> (a -> b) -> Maybe a -> b
@lazy = or_else (\_ -> _1) (maybe_map _2 _3)
@_ = from_maybe _1 (maybe_map _2 _3)
fromMaybe :: a -> Maybe a -> a
@lazy = or_else (\_ -> _1) _2
@_ = from_maybe
fromJust :: Maybe a -> a
fromJust (Just x) = x
fromJust Nothing = error "fromJust: Nothing"
isJust :: Maybe a -> Bool
isJust (Just _) = True
isJust Nothing = False
isNothing :: Maybe a -> Bool
@_ = is_nothing
listToMaybe :: [a] -> Maybe a
@cuts = stream_first _s1
listToMaybe [] = Nothing
listToMaybe (x : _) = Just x
maybeToList :: Maybe a -> [a]
@_ = maybe_to_list
catMaybes :: [Maybe a] -> [a]
@any = stream_concat_map maybe_to_list _s1
@_ = filter_map id
mapMaybe :: (a -> Maybe b) -> [a] -> [b]
@any = stream_concat_map maybe_to_list (stream_map _1 _s2)
@_ = filter_map

either :: (a -> c) -> (b -> c) -> Either a b -> c
either f _ (Left a) = f a
either _ g (Right b) = g b
lefts :: [Either a b] -> [a]
lefts xs = [a | Left a <- xs]
rights :: [Either a b] -> [b]
rights xs = [b | Right b <- xs]
partitionEithers :: [Either a b] -> ([a], [b])
partitionEithers xs = (lefts xs, rights xs)
isLeft :: Either a b -> Bool
isLeft (Left _) = True
isLeft _ = False
isRight :: Either a b -> Bool
isRight x = not (isLeft x)
fromLeft :: a -> Either a b -> a
fromLeft other x = either id (const other) x
fromRight :: b -> Either a b -> b
fromRight other x = either (const other) id x

(<>) :: Semigroup a => a -> a -> a
@List = _1 ++ _2
@Ordering = ordering_or (\_ -> _2) _1
@Set = set_union
@Map = map_merge _2 _1
mappend :: Monoid a => a -> a -> a
mappend a b = a <> b
mempty :: Monoid a => a
@List = []
@Ordering = EQ
@Set = set_empty
@Map = map_empty
mconcat :: Monoid a => [a] -> a
mconcat xs = foldr (<>) mempty xs
foldMap :: (Foldable t, Monoid m) => (a -> m) -> t a -> m
foldMap f xs = mconcat (map f (toList xs))

instance Semigroup b => Semigroup (a -> b) where
  f <> g = \x -> f x <> g x

instance Semigroup a => Semigroup (Maybe a) where
  Just a <> Just b = Just (a <> b)
  Nothing <> b = b
  a <> Nothing = a

instance Monoid (Maybe a) where
  mempty = Nothing

