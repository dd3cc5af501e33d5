data Map k v
data Set a
data Array i e
type UArray = Array
type IntMap = Map Int
type IntSet = Set Int

instance (Show k, Show v) => Show (Map k v) where
  show m = "fromList " ++ show (Map.toList m)
  showArgument m = "(" ++ show m ++ ")"

instance Show a => Show (Set a) where
  show s = "fromList " ++ show (Set.toList s)
  showArgument s = "(" ++ show s ++ ")"

Map.empty :: Map k v
@_ = map_empty
Map.singleton :: k -> v -> Map k v
@_ = map_singleton
Map.fromList :: Ord k => [(k, v)] -> Map k v
@_ = map_from_list
Map.fromAscList :: Ord k => [(k, v)] -> Map k v
@_ = map_from_list
Map.fromListWith :: Ord k => (v -> v -> v) -> [(k, v)] -> Map k v
Map.fromListWith f items = foldl (\m (key, value) -> Map.insertWith f key value m) Map.empty items
Map.toList :: Map k v -> [(k, v)]
@_ = map_items
Map.toAscList :: Map k v -> [(k, v)]
@_ = map_items
Map.assocs :: Map k v -> [(k, v)]
@_ = map_items
Map.toDescList :: Map k v -> [(k, v)]
@_ = reverse (map_items _1)
Map.keys :: Map k v -> [k]
@_ = map_keys
Map.keysSet :: Map k v -> Set k
@_ = set_from_list (map_keys _1)
Map.elems :: Map k v -> [v]
@_ = map_values
Map.size :: Map k v -> Int
@_ = map_size
Map.null :: Map k v -> Bool
@_ = map_size _1 == 0
Map.member :: Ord k => k -> Map k v -> Bool
@_ = has_key
Map.notMember :: Ord k => k -> Map k v -> Bool
@_ = not (has_key _1 _2)
Map.lookup :: Ord k => k -> Map k v -> Maybe v
@_ = map_find
(Map.!?) :: Ord k => Map k v -> k -> Maybe v
@_ = map_find _2 _1
(Map.!) :: Ord k => Map k v -> k -> v
@_ = unwrap (map_lookup _2 _1)
Map.findWithDefault :: Ord k => v -> k -> Map k v -> v
@lazy = or_else (\_ -> _1) (map_find _2 _3)
@_ = map_get _2 _1 _3
Map.insert :: Ord k => k -> v -> Map k v -> Map k v
@_ = map_insert
Map.insertWith :: Ord k => (v -> v -> v) -> k -> v -> Map k v -> Map k v
Map.insertWith f key value m = if Map.member key m then Map.adjust (f value) key m else Map.insert key value m
Map.delete :: Ord k => k -> Map k v -> Map k v
@_ = map_delete
Map.adjust :: Ord k => (v -> v) -> k -> Map k v -> Map k v
@_ = map_update _2 _1 _3
Map.alter :: Ord k => (Maybe v -> Maybe v) -> k -> Map k v -> Map k v
Map.alter f key m = case f (Map.lookup key m) of
  Just value -> Map.insert key value m
  Nothing -> Map.delete key m
Map.update :: Ord k => (v -> Maybe v) -> k -> Map k v -> Map k v
Map.update f key m = Map.alter (>>= f) key m
Map.map :: (v -> w) -> Map k v -> Map k w
@_ = map_map_values
Map.mapWithKey :: (k -> v -> w) -> Map k v -> Map k w
Map.mapWithKey f m = Map.fromList [(key, f key value) | (key, value) <- Map.toList m]
Map.mapKeys :: Ord j => (k -> j) -> Map k v -> Map j v
Map.mapKeys f m = Map.fromList [(f key, value) | (key, value) <- Map.toList m]
Map.mapMaybe :: (v -> Maybe w) -> Map k v -> Map k w
Map.mapMaybe f m = Map.fromList [(key, new) | (key, value) <- Map.toList m, Just new <- [f value]]
Map.filter :: (v -> Bool) -> Map k v -> Map k v
@_ = map_filter (\_ -> _1) _2
Map.filterWithKey :: (k -> v -> Bool) -> Map k v -> Map k v
@_ = map_filter
Map.partition :: (v -> Bool) -> Map k v -> (Map k v, Map k v)
Map.partition passes m = (Map.filter passes m, Map.filter (not . passes) m)
Map.union :: Ord k => Map k v -> Map k v -> Map k v
@_ = map_merge _2 _1
Map.unions :: Ord k => [Map k v] -> Map k v
Map.unions maps = foldl Map.union Map.empty maps
Map.unionWith :: Ord k => (v -> v -> v) -> Map k v -> Map k v -> Map k v
Map.unionWith f left right = Map.foldrWithKey (Map.insertWith f) right left
Map.unionsWith :: Ord k => (v -> v -> v) -> [Map k v] -> Map k v
Map.unionsWith f maps = foldl (Map.unionWith f) Map.empty maps
Map.difference :: Ord k => Map k v -> Map k w -> Map k v
Map.difference left right = Map.filterWithKey (\key _ -> Map.notMember key right) left
(Map.\\) :: Ord k => Map k v -> Map k w -> Map k v
(Map.\\) left right = Map.difference left right
Map.intersection :: Ord k => Map k v -> Map k w -> Map k v
Map.intersection left right = Map.filterWithKey (\key _ -> Map.member key right) left
Map.intersectionWith :: Ord k => (u -> v -> w) -> Map k u -> Map k v -> Map k w
Map.intersectionWith f left right = Map.mapWithKey (\key value -> f value (right Map.! key)) (Map.intersection left right)
Map.foldr :: (v -> b -> b) -> b -> Map k v -> b
@_ = foldr _1 _2 (map_values _3)
Map.foldl :: (b -> v -> b) -> b -> Map k v -> b
@_ = foldl _1 _2 (map_values _3)
Map.foldl' :: (b -> v -> b) -> b -> Map k v -> b
@_ = foldl _1 _2 (map_values _3)
Map.foldrWithKey :: (k -> v -> b -> b) -> b -> Map k v -> b
Map.foldrWithKey f start m = foldr (\(key, value) total -> f key value total) start (Map.toList m)
Map.foldlWithKey :: (b -> k -> v -> b) -> b -> Map k v -> b
Map.foldlWithKey f start m = foldl (\total (key, value) -> f total key value) start (Map.toList m)
Map.foldlWithKey' :: (b -> k -> v -> b) -> b -> Map k v -> b
Map.foldlWithKey' f start m = Map.foldlWithKey f start m
Map.findMin :: Map k v -> (k, v)
@_ = head (map_items _1)
Map.findMax :: Map k v -> (k, v)
@_ = last (map_items _1)
Map.lookupMin :: Map k v -> Maybe (k, v)
Map.lookupMin m = listToMaybe (Map.toList m)
Map.lookupMax :: Map k v -> Maybe (k, v)
Map.lookupMax m = listToMaybe (Map.toDescList m)

Set.empty :: Set a
@_ = set_empty
Set.singleton :: a -> Set a
@_ = set_singleton
Set.fromList :: Ord a => [a] -> Set a
@_ = set_from_list
Set.toList :: Set a -> [a]
@_ = set_to_list
Set.toAscList :: Set a -> [a]
@_ = set_to_list
Set.elems :: Set a -> [a]
@_ = set_to_list
Set.toDescList :: Set a -> [a]
@_ = reverse (set_to_list _1)
Set.size :: Set a -> Int
@_ = set_size
Set.null :: Set a -> Bool
@_ = set_size _1 == 0
Set.member :: Ord a => a -> Set a -> Bool
@_ = set_member
Set.notMember :: Ord a => a -> Set a -> Bool
@_ = not (set_member _1 _2)
Set.insert :: Ord a => a -> Set a -> Set a
@_ = set_insert
Set.delete :: Ord a => a -> Set a -> Set a
@_ = set_delete
Set.union :: Ord a => Set a -> Set a -> Set a
@_ = set_union
Set.unions :: Ord a => [Set a] -> Set a
@_ = foldl set_union set_empty _1
Set.intersection :: Ord a => Set a -> Set a -> Set a
@_ = set_intersect
Set.difference :: Ord a => Set a -> Set a -> Set a
@_ = set_difference
(Set.\\) :: Ord a => Set a -> Set a -> Set a
@_ = set_difference
Set.isSubsetOf :: Ord a => Set a -> Set a -> Bool
@_ = set_is_subset
Set.isProperSubsetOf :: Ord a => Set a -> Set a -> Bool
Set.isProperSubsetOf left right = Set.size left < Set.size right && Set.isSubsetOf left right
Set.disjoint :: Ord a => Set a -> Set a -> Bool
@_ = set_size (set_intersect _1 _2) == 0
Set.filter :: (a -> Bool) -> Set a -> Set a
@_ = set_filter
Set.partition :: (a -> Bool) -> Set a -> (Set a, Set a)
Set.partition passes s = (Set.filter passes s, Set.filter (not . passes) s)
Set.map :: Ord b => (a -> b) -> Set a -> Set b
@_ = set_from_list (map _1 (set_to_list _2))
Set.foldr :: (a -> b -> b) -> b -> Set a -> b
@_ = foldr _1 _2 (set_to_list _3)
Set.foldl :: (b -> a -> b) -> b -> Set a -> b
@_ = foldl _1 _2 (set_to_list _3)
Set.foldl' :: (b -> a -> b) -> b -> Set a -> b
@_ = foldl _1 _2 (set_to_list _3)
Set.lookupMin :: Set a -> Maybe a
@_ = set_min
Set.lookupMax :: Set a -> Maybe a
@_ = set_max
Set.findMin :: Set a -> a
Set.findMin s = fromJust (Set.lookupMin s)
Set.findMax :: Set a -> a
Set.findMax s = fromJust (Set.lookupMax s)
Set.minView :: Set a -> Maybe (a, Set a)
Set.minView s = fmap (\x -> (x, Set.delete x s)) (Set.lookupMin s)
Set.maxView :: Set a -> Maybe (a, Set a)
Set.maxView s = fmap (\x -> (x, Set.delete x s)) (Set.lookupMax s)
Set.deleteMin :: Set a -> Set a
Set.deleteMin s = maybe s snd (Set.minView s)
Set.deleteMax :: Set a -> Set a
Set.deleteMax s = maybe s snd (Set.maxView s)
Set.deleteFindMin :: Set a -> (a, Set a)
Set.deleteFindMin s = fromJust (Set.minView s)
Set.lookupLE :: Ord a => a -> Set a -> Maybe a
Set.lookupLE x s = Set.lookupMax (Set.filter (<= x) s)
Set.lookupLT :: Ord a => a -> Set a -> Maybe a
Set.lookupLT x s = Set.lookupMax (Set.filter (< x) s)
Set.lookupGE :: Ord a => a -> Set a -> Maybe a
Set.lookupGE x s = Set.lookupMin (Set.filter (>= x) s)
Set.lookupGT :: Ord a => a -> Set a -> Maybe a
Set.lookupGT x s = Set.lookupMin (Set.filter (> x) s)
Set.fromAscList :: Ord a => [a] -> Set a
@_ = set_from_list
Set.elemAt :: Int -> Set a -> a
@_ = index _1 (set_to_list _2)

-- An array is a Table: its bounds, and an Array of its elements.
range :: Ix i => (i, i) -> [i]
range (low, high) = [low .. high]
rangeSize :: Ix i => (i, i) -> Int
rangeSize (low, high) = max 0 (fromEnum high - fromEnum low + 1)
inRange :: Ix i => (i, i) -> i -> Bool
inRange (low, high) i = low <= i && i <= high
offsetIn :: Ix i => (i, i) -> i -> Int
offsetIn (low, high) i
  | low <= i && i <= high = fromEnum i - fromEnum low
  | otherwise = error "an index is outside its array"

instance (Ix i, Ix j) => Ix (i, j) where
  range ((top, left), (bottom, right)) = [(i, j) | i <- range (top, bottom), j <- range (left, right)]
  rangeSize ((top, left), (bottom, right)) = rangeSize (top, bottom) * rangeSize (left, right)
  inRange ((top, left), (bottom, right)) (i, j) = inRange (top, bottom) i && inRange (left, right) j
  offsetIn ((top, left), (bottom, right)) (i, j) = offsetIn (top, bottom) i * rangeSize (left, right) + offsetIn (left, right) j

instance (Ix i, Show i, Show e) => Show (Array i e) where
  show table = "array " ++ show (bounds table) ++ " " ++ show (assocs table)
  showArgument table = "(" ++ show table ++ ")"

tableOf :: (i, i) -> [e] -> Array i e
@_ = Table _1 (array_from_list _2)
tableAt :: Int -> Array i e -> e
@_ = table_at
tableChanged :: Int -> (e -> e) -> Array i e -> Array i e
@_ = table_changed
bounds :: Array i e -> (i, i)
@_ = table_bounds
elems :: Array i e -> [e]
@_ = table_elements
indices :: Ix i => Array i e -> [i]
indices table = range (bounds table)
assocs :: Ix i => Array i e -> [(i, e)]
assocs table = zip (indices table) (elems table)
listArray :: Ix i => (i, i) -> [e] -> Array i e
listArray limits xs = tableOf limits (take (rangeSize limits) xs)
-- An index that is left out would fail when it is read, and here holds the first value.
array :: Ix i => (i, i) -> [(i, e)] -> Array i e
array limits [] = tableOf limits []
array limits items = accumArray (\_ new -> new) (snd (head items)) limits items
accumArray :: Ix i => (e -> a -> e) -> e -> (i, i) -> [(i, a)] -> Array i e
accumArray f start limits items = accum f (tableOf limits (replicate (rangeSize limits) start)) items
accum :: Ix i => (e -> a -> e) -> Array i e -> [(i, a)] -> Array i e
accum f table items = foldl (\changed (i, x) -> tableChanged (offsetIn limits i) (\old -> f old x) changed) table items
  where limits = bounds table
(//) :: Ix i => Array i e -> [(i, e)] -> Array i e
table // items = accum (\_ new -> new) table items
(!) :: Ix i => Array i e -> i -> e
table ! i = tableAt (offsetIn (bounds table) i) table
