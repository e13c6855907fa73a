//! The hash tables that find a square's number from its contents.
//!
//! Most of HashLife's time goes in waiting for memory, and a plain hash table sends every search to a page of its own.
//! But squares that are wanted together were mostly made together. So a branch is first looked for in a part of the
//! table that goes with the age of its newest child, and only those that find no room there are scattered.

const WAYS: usize = 8;
/// This many branches share each bucket of those that go by age,
const BRANCHES_PER_BUCKET: usize = 4;
/// and are spread over a run of this many.
const SPREAD: usize = 256;

/// Some numbers, each beside its hash so that a miss reads no node. They fill it from the start, and 0 is no number.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket {
    hashes: [u32; WAYS],
    numbers: [u32; WAYS],
}

impl Bucket {
    /// The number that has this hash, or 0 if none has. It is found with no branch, and means nothing if several have.
    #[inline(always)]
    fn likely(&self, hash: u32) -> u32 {
        let mut likely = 0;
        for way in 0..WAYS {
            likely |= self.numbers[way] & u32::from(self.hashes[way] == hash).wrapping_neg();
        }
        likely
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.numbers[WAYS - 1] != 0
    }

    /// The number with this hash that `matches`, or else `fresh`, now entered. `None` if there is no room for that.
    #[inline(always)]
    fn find_or_add(&mut self, hash: u32, fresh: u32, matches: impl Fn(usize) -> bool) -> Option<u32> {
        let filled = self.numbers.iter().filter(|&&number| number != 0).count();
        if self.likely(hash) != 0
            && let Some(way) = (0..filled).find(|&way| self.hashes[way] == hash && matches(self.numbers[way] as usize))
        {
            return Some(self.numbers[way]);
        }
        *self.hashes.get_mut(filled)? = hash;
        self.numbers[filled] = fresh;
        Some(fresh)
    }
}

/// A number is in the bucket that its hash picks or, if that was full, in one of the next.
pub struct Index {
    buckets: Vec<Bucket>,
    used: usize,
}

impl Index {
    pub fn with_room(count: usize) -> Self {
        Self { buckets: vec![Bucket::default(); (count * 3 / 2).next_power_of_two().max(256) / WAYS], used: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buckets[..])
    }

    #[inline(always)]
    fn first_bucket(&self, hash: u32) -> &Bucket {
        &self.buckets[hash as usize & (self.buckets.len() - 1)]
    }

    /// The number with this hash that `matches`, or else `fresh`, now entered.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, fresh: u32, matches: impl Fn(usize) -> bool) -> u32 {
        let mask = self.buckets.len() - 1;
        let mut at = hash as usize & mask;
        let number = loop {
            match self.buckets[at].find_or_add(hash, fresh, &matches) {
                Some(number) => break number,
                None => at = (at + 1) & mask,
            }
        };
        if number == fresh {
            self.used += 1;
            if self.used * 4 > self.buckets.len() * WAYS * 3 {
                self.grow();
            }
        }
        number
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_room(self.buckets.len() * WAYS));
        for Bucket { hashes, numbers } in old.buckets {
            for (hash, number) in hashes.into_iter().zip(numbers).take_while(|&(_, number)| number != 0) {
                self.find_or_add(hash, number, |_| false);
            }
        }
    }
}

/// What a branch is looked for by.
#[derive(Clone, Copy, Default)]
pub struct Key {
    pub hash: u32,
    /// The number of its newest child. It is less than the count of branches.
    pub newest: u32,
}

impl Key {
    #[inline(always)]
    fn bucket_by_age(self) -> usize {
        self.newest as usize / BRANCHES_PER_BUCKET ^ (self.hash >> 20) as usize % SPREAD
    }
}

pub struct BranchIndex {
    by_age: Vec<Bucket>,
    scattered: Index,
}

impl BranchIndex {
    pub fn new() -> Self {
        Self { by_age: vec![Bucket::default(); SPREAD], scattered: Index::with_room(0) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.by_age[..]) + self.scattered.bytes()
    }

    /// The number that a search will probably end at, or else 0.
    #[inline(always)]
    pub fn likely(&self, key: Key) -> u32 {
        let near = &self.by_age[key.bucket_by_age()];
        let number = near.likely(key.hash);
        let second = std::hint::select_unpredictable(
            (number == 0) & near.is_full(),
            self.scattered.first_bucket(key.hash),
            near,
        );
        second.likely(key.hash)
    }

    /// The number with this key that `matches`, or else `fresh`, now entered. Fresh numbers must go up one at a time.
    #[inline(always)]
    pub fn find_or_add(&mut self, key: Key, fresh: u32, matches: impl Fn(usize) -> bool) -> u32 {
        if fresh as usize / BRANCHES_PER_BUCKET == self.by_age.len() {
            self.by_age.resize(self.by_age.len() + SPREAD, Bucket::default());
        }
        match self.by_age[key.bucket_by_age()].find_or_add(key.hash, fresh, &matches) {
            Some(number) => number,
            None => self.scattered.find_or_add(key.hash, fresh, matches),
        }
    }
}
