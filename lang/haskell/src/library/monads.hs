-- An action of IO is run where it is written, and stands for its result.

fmap :: Functor f => (a -> b) -> f a -> f b
@any = stream_map _1 _s2
@List = map
@Maybe = maybe_map
@Map = map_map_values
@Array = table_map
@IO = _1 _2
(<$>) :: Functor f => (a -> b) -> f a -> f b
@any = stream_map _1 _s2
@List = map
@Maybe = maybe_map
@IO = _1 _2
f <$> x = fmap f x
(<&>) :: Functor f => f a -> (a -> b) -> f b
x <&> f = fmap f x
(<$) :: Functor f => a -> f b -> f a
x <$ shape = fmap (const x) shape
pure :: Applicative m => a -> m a
@IO = _1
@List = [_1]
@Maybe = Just
@Either = Right
return :: Monad m => a -> m a
@IO = _1
@List = [_1]
@Maybe = Just
@Either = Right
return x = pure x
(>>=) :: Monad m => m a -> (a -> m b) -> m b
@IO = _1 >>= _2
@List = concatMap _2 _1
@Maybe = maybe_bind
@Either = either_bind
(>>) :: Monad m => m a -> m b -> m b
@IO = _1 >> _2
@List = concatMap (\_ -> _2) _1
@Maybe = maybe_bind _1 (\_ -> _2)
@Either = either_bind _1 (\_ -> _2)
a >> b = a >>= const b
(=<<) :: Monad m => (a -> m b) -> m a -> m b
@IO = _2 >>= _1
f =<< x = x >>= f
(>=>) :: Monad m => (a -> m b) -> (b -> m c) -> a -> m c
(>=>) f g x = f x >>= g
fail :: MonadFail m => String -> m a
@IO = error (from_chars _1)
(<*>) :: Applicative m => m (a -> b) -> m a -> m b
fs <*> xs = fs >>= \f -> fmap f xs
ap :: Monad m => m (a -> b) -> m a -> m b
ap fs xs = fs <*> xs
liftA2 :: Applicative m => (a -> b -> c) -> m a -> m b -> m c
liftA2 f xs ys = fmap f xs <*> ys
liftM2 :: Monad m => (a -> b -> c) -> m a -> m b -> m c
liftM2 f xs ys = liftA2 f xs ys
join :: Monad m => m (m a) -> m a
join nested = nested >>= id
(<|>) :: Alternative m => m a -> m a -> m a
@List = _1 ++ _2
@Maybe = maybe_or _1 (\_ -> _2)
guard :: Monad m => Bool -> m ()
@List = if _1 then [()] else []
@Maybe = if _1 then Just () else Nothing
when :: Applicative m => Bool -> m () -> m ()
@IO = if _1 then _2 else ()
when test action = if test then action else pure ()
unless :: Applicative m => Bool -> m () -> m ()
@IO = if _1 then () else _2
unless test action = when (not test) action

instance Functor (Either e) where
  fmap f x = x >>= Right . f

instance MonadFail Maybe where
  fail _ = Nothing

instance MonadFail [] where
  fail _ = []

instance Functor ((,) c) where
  fmap f (a, b) = (a, f b)

instance Functor ((->) r) where
  fmap f g = \x -> f (g x)

instance Applicative ((->) r) where
  pure x = \_ -> x
  f <*> g = \x -> f x (g x)

instance Monad ((->) r) where
  g >>= f = \x -> f (g x) x

mapM_ :: (Foldable t, Monad m) => (a -> m b) -> t a -> m ()
@IO = for_each
mapM_ f xs = mapM f (toList xs) >> return ()
forM_ :: (Foldable t, Monad m) => t a -> (a -> m b) -> m ()
@IO = for_each _2 _1
forM_ xs f = mapM_ f xs
traverse_ :: (Foldable t, Monad m) => (a -> m b) -> t a -> m ()
@IO = for_each
for_ :: (Foldable t, Monad m) => t a -> (a -> m b) -> m ()
@IO = for_each _2 _1
zipWithM_ :: Monad m => (a -> b -> m c) -> [a] -> [b] -> m ()
@all = for_each id (stream_to_list (stream_zip_with _1 _s2 _s3))
@IO = for_each id (zip_with _1 _2 _3)
replicateM_ :: Monad m => Int -> m a -> m ()
@IO = for_each (\_ -> _2) [1 .. _1]
mapM :: Monad m => (a -> m b) -> [a] -> m [b]
@IO = map
mapM _ [] = return []
mapM f (x : xs) = f x >>= \y -> fmap (y :) (mapM f xs)
traverse :: Monad m => (a -> m b) -> [a] -> m [b]
@IO = map
traverse f xs = mapM f xs
forM :: Monad m => [a] -> (a -> m b) -> m [b]
@IO = map _2 _1
forM xs f = mapM f xs
sequence :: Monad m => [m a] -> m [a]
sequence xs = mapM id xs
sequenceA :: Monad m => [m a] -> m [a]
sequenceA xs = mapM id xs
replicateM :: Monad m => Int -> m a -> m [a]
@IO = map (\_ -> _2) [1 .. _1]
replicateM n x = sequence (replicate n x)
filterM :: Monad m => (a -> m Bool) -> [a] -> m [a]
filterM _ [] = return []
filterM passes (x : xs) = passes x >>= \kept -> fmap (if kept then (x :) else id) (filterM passes xs)
foldM :: Monad m => (b -> a -> m b) -> b -> [a] -> m b
@IO = foldl
foldM _ total [] = return total
foldM f total (x : xs) = f total x >>= \next -> foldM f next xs
zipWithM :: Monad m => (a -> b -> m c) -> [a] -> [b] -> m [c]
zipWithM f xs ys = mapM (uncurry f) (zip xs ys)

