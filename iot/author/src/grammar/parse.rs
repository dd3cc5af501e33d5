//! Reads GBNF. As in llama.cpp, a line break ends a rule unless it is in brackets or follows a `|`.

use super::Node;

type Result<T> = std::result::Result<T, String>;

pub fn rules(gbnf: &str) -> Result<Vec<Node>> {
    let mut reader = Reader {
        rest: gbnf,
        rules: vec![("root", None)],
    };
    reader.skip_space(true);
    while !reader.rest.is_empty() {
        let rule = reader.rule_name()?;
        reader.skip_space(false);
        reader.expect("::=")?;
        let body = reader.choice(false)?;
        if reader.rules[rule].1.replace(body).is_some() {
            return Err(format!("`{}` is defined twice", reader.rules[rule].0));
        }
        if !reader.rest.is_empty() {
            reader.expect("\n")?;
        }
        reader.skip_space(true);
    }
    let defined = |(name, body): (_, Option<Node>)| body.ok_or(format!("`{name}` is not defined"));
    reader.rules.into_iter().map(defined).collect()
}

struct Reader<'a> {
    rest: &'a str,
    rules: Vec<(&'a str, Option<Node>)>,
}

impl<'a> Reader<'a> {
    fn choice(&mut self, is_nested: bool) -> Result<Node> {
        let mut options = Vec::new();
        loop {
            self.skip_space(true);
            let mut parts = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')', '\n']) {
                let part = self.part()?;
                parts.push(self.repeated(part)?);
                self.skip_space(is_nested);
            }
            options.push(Node::Sequence(parts));
            if !self.eat("|") {
                return Ok(Node::Choice(options));
            }
        }
    }

    fn part(&mut self) -> Result<Node> {
        if self.eat("(") {
            let inner = self.choice(true)?;
            self.expect(")").map(|()| inner)
        } else if self.eat("\"") {
            let mut text = Vec::new();
            while !self.eat("\"") {
                text.push(self.character()?);
            }
            Ok(Node::Text(text))
        } else if self.eat("[") {
            let (is_negated, mut ranges) = (self.eat("^"), Vec::new());
            while !self.eat("]") {
                let first = self.character()?;
                let is_range = !self.rest.starts_with("-]") && self.eat("-");
                ranges.push(first..=if is_range { self.character()? } else { first });
            }
            Ok(Node::Class { ranges, is_negated })
        } else {
            self.rule_name().map(Node::Rule)
        }
    }

    fn repeated(&mut self, part: Node) -> Result<Node> {
        let counts = if self.eat("*") {
            0..=usize::MAX
        } else if self.eat("+") {
            1..=usize::MAX
        } else if self.eat("?") {
            0..=1
        } else if self.eat("{") {
            let least = self.count().ok_or_else(|| self.expected("a count"))?;
            let most = self.eat(",").then(|| self.count().unwrap_or(usize::MAX));
            self.expect("}")?;
            least..=most.unwrap_or(least)
        } else {
            return Ok(part);
        };
        Ok(Node::Repeat(Box::new(part), counts))
    }

    fn count(&mut self) -> Option<usize> {
        self.take_while(|c| c.is_ascii_digit()).parse().ok()
    }

    fn character(&mut self) -> Result<char> {
        let found = if self.eat("\\x") {
            self.rest.split_at_checked(2).and_then(|(digits, rest)| {
                self.rest = rest;
                u8::from_str_radix(digits, 16).ok().map(char::from)
            })
        } else if self.eat("\\") {
            self.next().and_then(|escaped| match escaped {
                'n' => Some('\n'),
                'r' => Some('\r'),
                't' => Some('\t'),
                _ => "\\\"[]".contains(escaped).then_some(escaped),
            })
        } else {
            self.next()
        };
        found.ok_or_else(|| self.expected("a character or a known escape"))
    }

    fn rule_name(&mut self) -> Result<usize> {
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '-');
        if name.is_empty() {
            return Err(self.expected("a rule's name"));
        }
        let known = self.rules.iter().position(|(known, _)| *known == name);
        Ok(known.unwrap_or_else(|| {
            self.rules.push((name, None));
            self.rules.len() - 1
        }))
    }

    fn skip_space(&mut self, over_lines: bool) {
        loop {
            self.take_while(|c| c == ' ' || c == '\t' || over_lines && c == '\n');
            if !self.eat("#") {
                return;
            }
            self.take_while(|c| c != '\n');
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("{text:?}"))),
        }
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} at `{:.30}`", self.rest)
    }
}
