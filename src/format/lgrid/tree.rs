//! The data of a `.lgrid` that holds a tree: its root, and then its nodes from the leaves up.

use bytemuck::{Pod, bytes_of_mut, cast_slice, pod_collect_to_vec};

use super::digest::Digest;
use super::{BUFFER_WORDS, fill};
use crate::cells::Workspace;
use crate::cells::tree::{
    Branch, HIGHEST_ROOT, Id, LEAF_LEVEL, LOWEST_ROOT, Leaf, Nodes, Root, Tree, bounding_box,
};
use crate::error::{Error, Result};
use crate::format::scanner::Scanner;
use crate::geometry::Rect;

/// The bytes of each level's nodes, but for the empty one.
fn levels(tree: &Tree) -> impl Iterator<Item = (u32, &[u8])> {
    let nodes = tree.nodes();
    let leaves = (LEAF_LEVEL, cast_slice(&nodes.leaves.nodes()[1..]));
    let branches = (LEAF_LEVEL + 1..=tree.root().level)
        .map(|level| (level, cast_slice(&nodes.branches(level)[1..])));
    [leaves].into_iter().chain(branches)
}

pub(super) fn length(tree: &Tree) -> u64 {
    16 + levels(tree).map(|(_, bytes)| 8 + bytes.len() as u64).sum::<u64>()
}

pub(super) fn visit_words(tree: &Tree, mut visit: impl FnMut(&[u64]) -> Result<()>) -> Result<()> {
    let root = tree.root();
    visit(&[root.level.into(), root.id.into()])?;
    for (level, bytes) in levels(tree) {
        visit(&[tree.nodes().count(level) as u64 - 1])?;
        for piece in bytes.chunks(8 * BUFFER_WORDS) {
            visit(&pod_collect_to_vec(piece))?;
        }
    }
    Ok(())
}

/// Reads `length` bytes. The inner result is only to be believed once their digest has been checked.
pub(super) fn read(
    input: &mut Scanner<'_>,
    length: u64,
    workspace: &Workspace,
) -> Result<(Result<Tree>, Digest)> {
    let mut data = Data { input, length, digest: Digest::default() };
    let tree = data.tree(Tree::memory(workspace));
    let mut rest = vec![0; BUFFER_WORDS.min((data.unread() / 8) as usize)];
    while data.unread() > 0 {
        let words = &mut rest[..BUFFER_WORDS.min((data.unread() / 8) as usize)];
        fill(data.input, words)?;
        data.digest.update(words);
    }
    Ok((tree, data.digest))
}

struct Data<'a, 's> {
    input: &'a mut Scanner<'s>,
    length: u64,
    digest: Digest,
}

impl Data<'_, '_> {
    fn unread(&self) -> u64 {
        self.length - self.digest.length
    }

    /// The next word, branch or leaf.
    fn next<T: Pod>(&mut self) -> Result<T> {
        if self.unread() < size_of::<T>() as u64 {
            return Err(damaged("it has more nodes than its data"));
        }
        let mut buffer = [0; size_of::<Leaf>() / 8];
        let words = &mut buffer[..size_of::<T>() / 8];
        fill(self.input, words)?;
        self.digest.update(words);
        let mut item = T::zeroed();
        bytes_of_mut(&mut item).copy_from_slice(cast_slice(words));
        Ok(item)
    }

    fn tree(&mut self, memory: u64) -> Result<Tree> {
        let [level, id]: [u64; 2] = self.next()?;
        if !(LOWEST_ROOT.into()..=HIGHEST_ROOT.into()).contains(&level) {
            return Err(damaged("its root has an impossible level"));
        }
        let level = level as u32;
        let mut nodes = Nodes::default();
        for level in LEAF_LEVEL..=level {
            self.level(level, &mut nodes, memory)?;
        }
        if id >= nodes.count(level) as u64 || self.unread() > 0 {
            return Err(damaged("its root or its length is wrong"));
        }
        let root = Root { level, id: id as Id };
        if bounding_box(&nodes, root).is_some_and(|live| !Rect::EVERYWHERE.contains(live)) {
            return Err(damaged("it has cells 2^62 or more from the origin"));
        }
        Ok(Tree::new(nodes, root))
    }

    fn level(&mut self, level: u32, nodes: &mut Nodes, memory: u64) -> Result<()> {
        for number in 1..=self.next::<u64>()? {
            let id = if level == LEAF_LEVEL {
                nodes.leaves.intern(self.next()?)
            } else {
                let branch: Branch = self.next()?;
                if branch.iter().any(|&id| id as usize >= nodes.count(level - 1)) {
                    return Err(damaged("a node has a quarter that does not exist"));
                }
                nodes.table(level).intern(branch)
            };
            if u64::from(id) != number {
                return Err(damaged("a node is empty, or the same as another"));
            }
            if number.is_multiple_of(1024) {
                nodes.check_bytes(memory)?;
            }
        }
        Ok(())
    }
}

fn damaged(cause: &str) -> Error {
    Error::invalid(format!("the tree is damaged: {cause}"))
}
