//! The nodes of the quadtree.

use std::sync::Arc;

use crate::universe::{Point, Rect};

/// A leaf is a square of side `1 << LEAF_LEVEL`.
pub const LEAF_LEVEL: u32 = 6;
pub const LEAF_SIDE: i64 = 1 << LEAF_LEVEL;

/// What a node takes on the heap, with its reference counts and the allocator's own word, and what a leaf's rows add.
pub const NODE_BYTES: u64 = size_of::<Node>() as u64 + 32;
pub const ROWS_BYTES: u64 = size_of::<Leaf>() as u64 + 16;

/// Cell (x, y) is bit x of word y.
pub type Leaf = [u64; LEAF_SIDE as usize];

/// A square of cells; `None` is an empty one of any size.
pub type Tree = Option<Arc<Node>>;

#[derive(Debug)]
pub enum Body {
    Leaf(Box<Leaf>),
    /// NW, NE, SW, SE.
    Branch([Tree; 4]),
}

/// A square with at least one live cell. Its size is known from where it hangs.
#[derive(Debug)]
pub struct Node {
    pub body: Body,
    pub population: u128,
    /// How many leaves it would have with nothing shared.
    pub leaves: u128,
    /// Around the live cells, from the square's own corner.
    pub bounds: Rect,
}

/// Where a child lies in a square of side `1 << level`.
pub fn quadrant(index: usize, level: u32) -> Point {
    Point::new(index as i64 & 1, index as i64 >> 1).map(|half| half << (level - 1))
}

/// Which child holds the square with this number, when the parent's squares are numbered from an even one.
pub fn child_index(number: Point) -> usize {
    (2 * (number.y & 1) + (number.x & 1)) as usize
}

/// Identifies a node, for as long as it lives, so that work on a shared subtree is done once.
pub fn address(node: Option<&Arc<Node>>) -> usize {
    node.map_or(0, |node| Arc::as_ptr(node) as usize)
}

impl Node {
    /// The tree of one leaf; `None` if it has no live cell.
    pub fn leaf(rows: Box<Leaf>) -> Tree {
        let top = rows.iter().position(|&row| row != 0)?;
        let bottom = rows.iter().rposition(|&row| row != 0)?;
        let columns = rows.iter().fold(0, |any, row| any | row);
        let top_left = Point::new(columns.trailing_zeros().into(), top as i64);
        let bottom_right = Point::new(columns.ilog2().into(), bottom as i64);
        let bounds = Rect::spanning(top_left, bottom_right);
        let population = rows.iter().map(|row| row.count_ones()).sum::<u32>().into();
        Some(Arc::new(Self { body: Body::Leaf(rows), population, leaves: 1, bounds }))
    }

    /// The tree of a square of side `1 << level`; `None` if all four children are empty.
    pub fn branch(children: [Tree; 4], level: u32) -> Tree {
        let present = || children.iter().enumerate().filter_map(|(index, child)| Some((index, child.as_ref()?)));
        let bounds = Rect::around(present().map(|(index, child)| child.bounds.moved(quadrant(index, level))))?;
        let population = present().map(|(_, child)| child.population).sum();
        let leaves = present().map(|(_, child)| child.leaves).sum();
        Some(Arc::new(Self { body: Body::Branch(children), population, leaves, bounds }))
    }
}

/// A child of a branch; nothing for an empty square.
pub fn child(node: Option<&Arc<Node>>, index: usize) -> Option<&Arc<Node>> {
    match &node?.body {
        Body::Branch(children) => children[index].as_ref(),
        Body::Leaf(_) => None,
    }
}

/// The rows of a leaf; zeros for an empty square.
pub fn rows(node: Option<&Arc<Node>>) -> &Leaf {
    match node.map(|node| &node.body) {
        Some(Body::Leaf(rows)) => rows,
        _ => &[0; LEAF_SIDE as usize],
    }
}
