//! The GPU that a program shares: opened when it is first needed, with each kernel checked before it is trusted.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use wgpu::Adapter;

use super::adapter::open_best;
use super::profile::Profile;
use super::step_spec::StepSpec;
use super::{Gpu, Shape, adapters, instance};
use crate::engine::later::Task;
use crate::error::{Error, Result};
use crate::rule::{BinaryRule, Rule};

/// How the shape of the step is chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tuning {
    /// Once a run has lasted a while, the shapes are compiled in the background and then timed.
    #[default]
    Gradual,
    /// They are timed before the first step, as a benchmark wants.
    AtOnce,
    Fixed(Shape),
}

/// Something that is compiled and tried against the CPU once, before its first use.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Check {
    /// One shape of the step, and the other kernels that work on tiles.
    Tiles(StepSpec, Shape),
    Lerman(Rule),
    /// The hunt's sieve, with the constants that it is specialised for.
    Hunt(BinaryRule, String),
    /// That there is a real GPU, and that it is ready for `auto` to hand it such universes.
    Auto(StepSpec),
}

type Warn = Arc<dyn Fn(&str) + Send + Sync>;
/// The outcome of a check. It is empty while some thread is making that check.
type Verdict = Arc<OnceLock<Result<()>>>;

#[derive(Default)]
struct Shared {
    /// Part of the wanted adapter's name.
    name: Option<String>,
    opened: OnceLock<Result<Gpu>>,
    verdicts: Mutex<HashMap<Check, Verdict>>,
    profile: Profile,
    warn: Mutex<Option<Warn>>,
    /// The faults that the user has been told of.
    warned_of: Mutex<HashSet<String>>,
}

/// A handle to the GPU, which may not be open yet. Its clones share the device and the outcomes of its checks.
#[derive(Clone, Default)]
pub struct GpuSource {
    shared: Arc<Shared>,
    /// Checks that are under way. The last clone to be dropped waits for them.
    background: Arc<Mutex<Vec<Task<()>>>>,
    pub(super) tuning: Tuning,
    most_page_tiles: Option<usize>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl GpuSource {
    pub fn named(name: Option<String>) -> Self {
        Self { shared: Arc::new(Shared { name, ..Shared::default() }), ..Self::default() }
    }

    /// The same GPU, for engines that choose their shape in this way.
    pub fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// The same GPU, for engines whose allocations hold at most this many tiles, so that a small board spans several.
    pub fn with_pages_of(&self, tiles: usize) -> Self {
        Self { most_page_tiles: Some(tiles), ..self.clone() }
    }

    pub(super) fn most_page_tiles(&self) -> usize {
        self.most_page_tiles.unwrap_or(usize::MAX)
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Keeps the winning shapes in a file, for later runs.
    pub fn remember_shapes_in(&self, file: PathBuf) {
        self.shared.profile.keep_in(file);
    }

    pub(super) fn profile(&self) -> &Profile {
        &self.shared.profile
    }

    /// Says where to tell the user that a kernel cannot be trusted. Until then it goes to the log.
    pub fn on_warning(&self, warn: impl Fn(&str) + Send + Sync + 'static) {
        *lock(&self.shared.warn) = Some(Arc::new(warn));
    }

    /// If `error` is that a kernel failed its check, tells the user so, once, and what is used `instead`.
    pub(crate) fn warn_if_untrusted(&self, error: &Error, instead: &str) {
        let Error::Untrusted(fault) = error else { return };
        let is_news = lock(&self.shared.warned_of).insert(fault.clone());
        if !is_news {
            return;
        }
        let message = format!("{fault}, so {instead} is used instead. A newer driver may help");
        let warn = lock(&self.shared.warn).clone();
        match warn {
            Some(warn) => warn(&message),
            None => log::warn!("{message}"),
        }
    }

    pub fn is_named(&self) -> bool {
        self.shared.name.is_some()
    }

    /// The GPU, if it has been opened already.
    pub fn opened(&self) -> Option<&Gpu> {
        self.shared.opened.get()?.as_ref().ok()
    }

    /// Every adapter's name holds the empty string, so that stands for any.
    fn wanted_name(&self) -> &str {
        self.shared.name.as_deref().unwrap_or_default()
    }

    fn open_among(&self, adapters: impl FnOnce() -> Vec<Adapter>) -> Result<Gpu> {
        self.shared.opened.get_or_init(|| open_best(&adapters(), self.wanted_name())).clone()
    }

    pub fn open(&self) -> Result<Gpu> {
        self.open_among(|| adapters(&instance(wgpu::InstanceDescriptor::new_without_display_handle())))
    }

    /// Opens one of the `adapters` that can draw to a window.
    pub fn open_for_window(&self, adapters: Vec<Adapter>) -> Result<Gpu> {
        let gpu = self.open_among(|| adapters)?;
        gpu.share_with_frames();
        Ok(gpu)
    }

    /// Opens another device on one of the `adapters`, which no engine will use. It replaces a lost one in a window.
    pub fn open_another(&self, adapters: &[Adapter]) -> Result<Gpu> {
        let gpu = open_best(adapters, self.wanted_name())?;
        gpu.share_with_frames();
        Ok(gpu)
    }

    /// A real GPU that can step, if one is open already, or is named, or there is enough work to pay for opening it.
    pub fn if_worthwhile(&self, is_much_work: bool) -> Option<Gpu> {
        let gpu = if is_much_work || self.is_named() { self.open().ok()? } else { self.opened()?.clone() };
        let is_wanted = self.is_named() || !gpu.is_software();
        (is_wanted && gpu.check_can_step().is_ok()).then_some(gpu)
    }

    /// The outcome of a check, if it has been made.
    pub(crate) fn verdict(&self, check: &Check) -> Option<Result<()>> {
        lock(&self.shared.verdicts).get(check)?.get().cloned()
    }

    /// Makes a check, unless it has been made. If another thread is making it, this waits.
    pub(crate) fn ensure(&self, check: &Check, make: impl FnOnce() -> Result<()>) -> Result<()> {
        let cell = lock(&self.shared.verdicts).entry(check.clone()).or_default().clone();
        let verdict = cell.get_or_init(make).clone();
        // There may be room another time.
        if matches!(verdict, Err(Error::Memory(_))) {
            lock(&self.shared.verdicts).remove(check);
        }
        verdict
    }

    /// As [`Self::ensure`], on another thread. It gives `None` until that has finished.
    pub(crate) fn ensure_in_background(
        &self,
        check: &Check,
        make: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Option<Result<()>> {
        if self.opened().is_some_and(|gpu| !gpu.serves_threads()) {
            return Some(self.ensure(check, || make(self)));
        }
        let mut verdicts = lock(&self.shared.verdicts);
        if let Some(cell) = verdicts.get(check) {
            return cell.get().cloned();
        }
        let cell = verdicts.entry(check.clone()).or_default().clone();
        // The thread must not hold the list of threads, or it might have to wait for itself.
        let source = Self { background: Arc::default(), ..self.clone() };
        let mut tasks = lock(&self.background);
        tasks.retain(|task| !task.is_done());
        tasks.push(Task::spawn(move || {
            cell.get_or_init(|| make(&source));
        }));
        None
    }

    /// Waits for the checks that are under way in the background.
    pub fn finish_checks(&self) {
        // Dropping a task waits for it, which must not be done under the lock.
        let tasks = std::mem::take(&mut *lock(&self.background));
        drop(tasks);
    }
}

impl From<Gpu> for GpuSource {
    fn from(gpu: Gpu) -> Self {
        let shared = Shared { opened: OnceLock::from(Ok(gpu)), ..Shared::default() };
        Self { shared: Arc::new(shared), ..Self::default() }
    }
}
