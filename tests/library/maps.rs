//! Maps against `BTreeMap`.

use std::collections::BTreeMap;

use crate::agree;
use crate::random::Random;

fn describe(map: &BTreeMap<usize, usize>) -> String {
    let digest = map.iter().fold(0, |total, (key, value)| {
        (total * 31 + key * 7 + value) % 1_000_003
    });
    let seventh = map.get(&7).map_or(-1, |value| *value as i64);
    format!("{}/{digest}/{seventh}/{}", map.len(), map.contains_key(&8))
}

fn history(random: &mut Random) -> (String, String) {
    let keys = random.pick(&[10, 40, 300]);
    let mut map = BTreeMap::new();
    let (mut steps, mut versions) = (Vec::new(), vec![describe(&map)]);
    for _ in 0..300 {
        let (key, value) = (random.below(keys), random.below(100));
        let step = random.pick(b"iiiiddddddulr") as char;
        match step {
            'i' => _ = map.insert(key, value),
            'd' => _ = map.remove(&key),
            'u' => _ = map.entry(key).and_modify(|old| *old += value),
            'l' => (key..=key + 5).for_each(|key| _ = map.entry(key).or_insert(value)),
            _ => map.extend((key..=key + 5).map(|key| (key, value))),
        }
        steps.push(format!("{step}:{key}:{value}"));
        versions.push(describe(&map));
    }
    (steps.join(" "), versions.join(" "))
}

#[test]
fn every_version_of_a_map_holds_what_a_btree_map_would() {
    let mut random = Random(7);
    agree(
        include_str!("drivers/maps.sno"),
        (0..60).map(|_| history(&mut random)),
    );
}
