use super::*;
use crate::Scope;

fn floats(seed: usize, dimensions: usize) -> Vec<f32> {
    let draw = |at: usize| crate::digest(&[&seed.to_le_bytes(), &at.to_le_bytes()]) as i16;
    (0..dimensions).map(|at| f32::from(draw(at))).collect()
}

fn add(shard: &mut Shard, text: &str, floats: &[f32]) -> Slot {
    let chunk = Chunk {
        scope: Scope::Sno,
        declarations: Vec::new(),
        source: String::new(),
        line: 1,
        title: String::new(),
        text: text.into(),
    };
    let terms = terms::of_chunk(&chunk);
    let slot = shard.add(chunk, &terms);
    shard.set_vector(slot, Some(&vector::quantise(floats)));
    slot
}

#[test]
fn bytes_give_the_cosine_of_the_floats() {
    for dimensions in [100, 256, 384] {
        for seed in 0..20 {
            let (a, b) = (floats(seed, dimensions), floats(seed / 2, dimensions));
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            let rounded = vector::cosine(&vector::quantise(&a), &vector::quantise(&b));
            assert!((exact - rounded).abs() < 0.005, "{exact} {rounded}");
        }
    }
    let zero = vector::quantise(&[0.0; 64]);
    assert_eq!(vector::cosine(&zero, &vector::quantise(&[-1.0; 64])), 0.0);
}

#[test]
fn the_best_are_those_of_a_full_sort() {
    let scores = floats(1, 1000);
    let mut sorted: Vec<Slot> = (0..1000).collect();
    sorted.sort_by(|a, b| scores[*b as usize].total_cmp(&scores[*a as usize]));
    for count in [1, 7, 50] {
        let mut found = best((0..).zip(scores.iter().copied()), count);
        found.sort_by_key(|slot| sorted.iter().position(|other| other == slot));
        assert_eq!(found, sorted[..count]);
    }
}

#[test]
fn a_chunk_that_left_leaves_no_trace_in_the_scores() {
    let weighted: Vec<_> = terms::of_query("red green")
        .into_iter()
        .map(|term| (term, 1.0))
        .collect();
    let (mut edited, mut fresh) = (Shard::new(vector::size(1)), Shard::new(vector::size(1)));
    let gone = add(&mut edited, "red red green and much else", &[1.0]);
    add(&mut edited, "green tea", &[1.0]);
    edited.remove(&[gone]);
    add(&mut edited, "blue", &[1.0]);
    add(&mut fresh, "blue", &[1.0]);
    add(&mut fresh, "green tea", &[1.0]);
    assert_eq!(
        edited.postings.scores(&weighted, 2),
        fresh.postings.scores(&weighted, 2)
    );
}

#[test]
fn a_graph_finds_what_a_scan_finds_and_follows_changes() {
    const DIMENSIONS: usize = 8;
    let mut shard = Shard::new(vector::size(DIMENSIONS));
    for seed in 0..400 {
        add(&mut shard, "", &floats(seed, DIMENSIONS));
    }
    let queries: Vec<_> = (1000..1020)
        .map(|seed| vector::quantise(&floats(seed, DIMENSIONS)))
        .collect();
    let exact: Vec<_> = queries
        .iter()
        .map(|query| shard.nearest(query, 10))
        .collect();
    assert!(!shard.tend_graph(400));
    while shard.tend_graph(399) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(shard.graph.is_some());
    let shared = |(query, exact): (&Vec<u8>, &Vec<Slot>)| {
        shard
            .nearest(query, 10)
            .iter()
            .filter(|slot| exact.contains(slot))
            .count()
    };
    assert!(queries.iter().zip(&exact).map(shared).sum::<usize>() >= 190);

    shard.remove(&exact[0]);
    assert!(
        shard
            .nearest(&queries[0], 10)
            .iter()
            .all(|slot| !exact[0].contains(slot))
    );
    let twin = add(&mut shard, "", &floats(1001, DIMENSIONS));
    assert_eq!(shard.nearest(&queries[1], 1), [twin]);
}
