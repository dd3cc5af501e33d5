//! A small project whose files are made of parts, each with several versions.

use crate::Files;

const FILES: usize = 5;

/// Each part's versions. The first is harmless, and `!` marks those that often are not. `#` stands
/// for the file's number, `@` for that of a file that it imports, and `$` for [`NEEDED`].
const PARTS: &[&[&str]] = &[
    &[
        "",
        "-- A comment.",
        "\n\n{- Three\nmore\nlines -}",
        "!import \"f9.sno\"",
        "!import \"f4.sno\"",
    ],
    &[
        "step# n = n + 1",
        "step# n = step@ n * 2",
        "step# n = n / (n - n) + step@ 1",
        "step# n = (step@ >> abs) n",
        "!step# n = to_float n",
        "!step# n = n + \"a\"",
        "!step# n = stpe@ n",
        "!step# n = (n +",
        "!step# n m = n + m",
    ],
    &[
        "Shape# a = Dot# | Box# a Int\nsize# Dot# = 0\nsize# (Box# _ n) = n",
        "Shape# a = Box# a Int | Dot# | Old# (Shape@ a)\nsize# (Box# _ n) = n + size@ (Box@ 'c' 2)\nsize# _ = 1",
        "Shape# a = Dot# | Box# a Int\nsize# (Box# _ n) = n",
        "!Shape# a = Dot# | Box# a Int | Call# (Int -> Int)\nsize# _ = 3",
        "!Shape# a = Dot# | Box# a (\nsize# _ = 3",
    ],
    &[
        "same# = Box# 1 2 == Dot#",
        "same# = Box@ 1 2 == Box@ 1 3",
        "same# = Box@ 1 2 < Box@ 1 3",
    ],
    &[
        "",
        "!impl Eq (Shape@ a)\n  eq _ _ = true",
        "impl Show (Shape# a)\n  show _ = \"shape #\"",
        "!impl Show (Shape@ a)\n  show _ = \"of #\"",
    ],
    &[
        "trait Named# a\n  name# : a -> String\nimpl Named# Int\n  name# n = show n",
        "trait Named# a\n  name# : a -> String\n  twice# : a -> String\n  twice# x = name# x ++ name# x\nimpl Named# Int\n  name# n = \"int\"",
        "!trait Named# a\n  name# : a -> String",
    ],
    &[
        "",
        "impl Named@ (Shape# a)\n  name@ _ = \"shape\"\ncalled# = name@ (Box# 1 2)",
        "!impl Named@ Int\n  name@ _ = \"mine\"",
        "!impl Named@ Bool\n  name@ _ = \"bool\"",
        "!called# = name# true",
    ],
    &[
        "point# = {x = #, y = 2}",
        "point# = {y = 2, x = #}",
        "point# = {...point@, x = 7}",
        "type Point# = {y : Int, x : Int}\npoint# : Point#\npoint# = point@",
        "!point# = {x = 1}",
    ],
    &[
        "far# p = p.x",
        "far# p = p.y + p.x",
        "far# p = far@ p + p.x",
        "!far# p = ? p < p -> p.x : 0",
        "!far# p = p.z",
        "!far# p = length (sort [p point@])",
    ],
    &[
        "each# f = f 1",
        "each# f =\n  f 1\n  2",
        "each# f = each@ f",
        "each# f = for_each f [1]",
    ],
    &[
        "",
        "used# _ = each@ (\\n -> n)",
        "!used# _ = each@ (\\n -> parse_int \"1\")",
        "used# _ =\n  step@ 1\n  2",
        "used# _ = file_read \"a\"",
    ],
    &[
        "store# = []",
        "store# = reverse []",
        "!store# = 1.5 : store@",
        "!store# = 'c' : store@",
        "!store# = length store@",
    ],
    &[
        "",
        "",
        "shared = #",
        "length _ = #",
        "!picked# = shared",
        "!picked# = length [1]",
    ],
    &[
        "mod Tools#\n  half n = n / 2",
        "mod Tools#\n  half n = Tools@.half n\n  third n = n / 3",
        "mod Tools#\n  half n = n\nuse Tools@ (half)\nhalved# = half 8",
        "!mod Tools#\n  hlaf n = n",
        "!mod Tools#\n  half n = n\nhalved# = half 8",
    ],
    &[
        "",
        "import \"f@.sno\" as Other\naside# = Other.step@ 3",
        "!import \"f@.sno\" as Other\naside# = Other.setp@ 3",
    ],
    &[
        "",
        "",
        "export ($)",
        "export ($ step@ Shape@ Named@)\nexport (size@)",
        "export ($ shared)\nshared = #",
        "!export ($ Tools@)",
        "!export ($ Point@ Other)",
        "!export (step# Box# name# same#)",
        "!export ($ setp#)",
        "!export ()",
    ],
    &[
        "",
        "",
        "Local# = Local# Int\nmod Aside#\n  spare# = 1",
        "type Wrap# = Local@ Int",
        "!deep# = step0 (size0 Dot0)",
        "!deep# = spare@",
        "!import \"f@.sno\" as Near\nuse Near (Local@ shared)",
    ],
    &[
        "",
        "test \"steps\" = step# 1 == step# 1",
        "--- example: step@ 1 > 0\ndocumented# = 1",
        "test \"any\" = prop s -> size@ s >= 0",
        "!test \"wrong\" = step@ 1",
    ],
    &[
        "",
        "--- safe: false\nrule_on# t = step@ t > 3",
        "!--- safe: maybe\nrule_on# t = t > 3",
    ],
];

/// The names that importers take for granted.
const NEEDED: &str = "step# Shape# size# same# Named# point# far# each# store# Tools#";

const MAIN: &str = "main =\n  print (point#, Box@ 1 2)\n  print [same# same@]\n  print (name@ 4, size# (Box# () 3) + far# point#)\n  Tools#.half (step# 4)";

/// What a file imports, and the version of each part with the import that it uses.
type File = (Vec<usize>, Vec<(usize, usize)>);

pub struct Project {
    random: fastrand::Rng,
    files: Vec<File>,
    /// The parts that have a marked version, oldest first.
    risky: Vec<(usize, usize)>,
}

impl Project {
    pub fn new(seed: u64) -> Project {
        let mut random = fastrand::Rng::with_seed(seed);
        let file = |number: usize| {
            let mut imports: Vec<usize> = (0..number).collect();
            random.shuffle(&mut imports);
            imports.truncate(random.usize(1..=2));
            let first = imports.first().copied().unwrap_or(0);
            (imports, vec![(0, first); PARTS.len()])
        };
        let files = (0..FILES).map(file).collect();
        Project {
            random,
            files,
            risky: Vec::new(),
        }
    }

    pub fn edit(&mut self) {
        if self.risky.len() > self.random.usize(0..4) {
            let (file, part) = self.risky.remove(0);
            self.files[file].1[part].0 = 0;
        }
        for _ in 0..self.random.usize(1..=3) {
            let (file, part) = (self.random.usize(..FILES), self.random.usize(..PARTS.len()));
            let version = self.random.usize(..PARTS[part].len());
            let (imports, parts) = &mut self.files[file];
            let text = PARTS[part][version];
            match self.random.choice(imports.iter().copied()) {
                Some(import) => parts[part] = (version, import),
                None if text.contains('@') => continue,
                None => parts[part] = (version, file),
            }
            if text.starts_with('!') {
                self.risky.push((file, part));
            }
        }
    }

    /// The top file, and another.
    pub fn entries(&mut self) -> [String; 2] {
        [self.random.usize(..FILES - 1), FILES - 1].map(|file| format!("f{file}.sno"))
    }

    pub fn files(&self) -> Files {
        let mut files = Files::default();
        for (number, (imports, parts)) in self.files.iter().enumerate() {
            let filled = |text: &str, import: usize| {
                let text = text
                    .trim_start_matches('!')
                    .replace('$', NEEDED)
                    .replace('#', &number.to_string());
                text.replace('@', &import.to_string()) + "\n\n"
            };
            let mut text: String = imports
                .iter()
                .map(|it| format!("import \"f{it}.sno\"\n"))
                .collect();
            for (versions, (version, import)) in PARTS.iter().zip(parts) {
                text += &filled(versions[*version], *import);
            }
            text += &filled(MAIN, imports.first().copied().unwrap_or(number));
            files.0.insert(format!("f{number}.sno"), text);
        }
        files
    }

    pub fn listing(&self) -> String {
        let files = self.files().0.into_iter();
        files
            .map(|(name, text)| format!("==== {name}\n{}", text.replace("\n\n", "\n")))
            .collect()
    }
}
