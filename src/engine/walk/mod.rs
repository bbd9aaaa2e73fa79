//! Decides which files a scan reads.

mod ignore_file;
mod ignores;
mod known;
mod targets;
mod tracked;

use std::io;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use bstr::ByteSlice;

pub use self::ignores::IgnoreFiles;
use self::ignores::Ignores;
use self::known::Known;
pub use self::targets::{Named, Target, Targets};
use super::examine::Matcher;
use super::sys::{Dir, Kind};
use super::{Failure, Fault, Skip, Summary};
use crate::config::{self, Labels};
use crate::entities;
use crate::lexer::Language;

const OUTPUT_FOLDERS: [&[u8]; 4] = [b"dist", b"build", b"coverage", b"out"];

const MANIFESTS: [&[u8]; 16] = [
    b"package.json",
    b"deno.json",
    b"tsconfig.json",
    b"pyproject.toml",
    b"setup.py",
    b"go.mod",
    b"pom.xml",
    b"build.gradle",
    b"build.gradle.kts",
    b"build.xml",
    b"Gemfile",
    b"composer.json",
    b"Package.swift",
    b"pubspec.yaml",
    b"Cargo.toml",
    b"CMakeLists.txt",
];

/// What all the folders of one project share.
pub struct Site {
    /// Canonical.
    pub root: PathBuf,
    pub matcher: Arc<Matcher>,
    pub labels: Labels,
    /// Stands for the root and the rules in the cache.
    pub digest: u64,
}

/// What all the folders below one given path share.
pub struct Origin {
    pub site: Arc<Site>,
    /// The folder as the user spelled it.
    shown: PathBuf,
    /// Where the rest begins in a path below the project root.
    shown_from: usize,
    /// Where the part that tells test code begins in such a path.
    pub named_from: usize,
}

/// A folder, with the rules that hold in it.
#[derive(Clone)]
pub struct Folder {
    pub origin: Arc<Origin>,
    /// Below the project root. Empty for the root, and else ends with `/`.
    pub path: Vec<u8>,
    pub scope: config::Scope,
    pub known: Arc<Known>,
    /// `None` when ignore files do not apply.
    ignores: Option<Ignores>,
}

/// The source files of one folder.
#[derive(Default)]
pub struct Listing {
    names: Vec<u8>,
    files: Vec<Listed>,
    /// The user named these files, so a link among them is followed.
    pub named: bool,
}

struct Listed {
    inode: u64,
    name_start: u32,
    name_length: u16,
    language: Language,
}

/// The entries of a folder that say how the others are treated.
#[derive(Default)]
struct Signs {
    repository: bool,
    gitignore: bool,
    ignore: bool,
    configuration: bool,
    entities: bool,
    manifest: bool,
}

/// What a walk needs besides the folder.
pub struct Walker<'a> {
    pub ignore_files: &'a IgnoreFiles,
    /// Paths that the user named, and that are therefore scanned on their own.
    pub named: &'a Named,
}

/// An open folder, its source files, and the subfolders to visit.
pub struct Opened {
    pub dir: Dir,
    pub listing: Listing,
    pub subfolders: Vec<Folder>,
}

impl Listing {
    pub fn push(&mut self, name: &[u8], language: Language, inode: u64) {
        self.files.push(Listed {
            inode,
            name_start: u32::try_from(self.names.len()).expect("a folder has under 4 GiB of names"),
            name_length: name.len() as u16,
            language,
        });
        self.names.extend_from_slice(name);
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn get(&self, index: usize) -> (&[u8], Language) {
        let file = &self.files[index];
        (file.name(&self.names), file.language)
    }
}

impl Listed {
    fn name<'a>(&self, names: &'a [u8]) -> &'a [u8] {
        &names[self.name_start as usize..][..usize::from(self.name_length)]
    }
}

impl Signs {
    fn note(&mut self, name: &[u8], kind: Kind) {
        match name {
            b".git" => self.repository = true,
            // As git does, the walk reads no ignore file through a link.
            b".gitignore" => self.gitignore = kind == Kind::File,
            b".ignore" => self.ignore = kind == Kind::File,
            _ if name == config::FILE_NAME.as_bytes() => self.configuration = true,
            _ if entities::FILE_NAMES
                .iter()
                .any(|list| name == list.as_bytes()) =>
            {
                self.entities = true
            }
            _ => self.manifest |= is_manifest(name),
        }
    }
}

fn is_manifest(name: &[u8]) -> bool {
    MANIFESTS.contains(&name) || name.ends_with(b".csproj") || name.ends_with(b".sln")
}

pub fn language_of(name: &[u8]) -> Option<Language> {
    let dot = name.iter().rposition(|&byte| byte == b'.')?;
    Language::from_extension(&name[dot + 1..])
}

/// The language of an entry that is worth reading, by its name and kind alone.
pub fn source_language(name: &[u8], kind: Kind) -> Result<Language, Skip> {
    match kind {
        _ if name.starts_with(b".") => Err(Skip::Hidden),
        Kind::Symlink => Err(Skip::Symlink),
        Kind::Special | Kind::Folder => Err(Skip::Special),
        Kind::File => language_of(name).ok_or(Skip::Unsupported),
    }
}

impl Folder {
    pub fn real_path(&self) -> PathBuf {
        let below = self.path.strip_suffix(b"/");
        let root = &self.origin.site.root;
        below.map_or_else(|| root.clone(), |below| root.join(below.to_path_lossy()))
    }

    /// The given path joined with the rest, down to an entry or, for no name, this folder. Masked.
    pub fn shown(&self, name: &[u8]) -> String {
        let mut shown = self.origin.shown.clone();
        let rest = self.path[self.origin.shown_from..]
            .split_str("/")
            .chain([name]);
        shown.extend(rest.filter(|it| !it.is_empty()).map(<[u8]>::to_path_lossy));
        if shown.as_os_str().is_empty() {
            shown.push(".");
        }
        let shown = shown.to_string_lossy();
        // Above the project root stand the caller's own words, and a home folder may be named by an address.
        let depth = self.path.find_iter("/").count() + usize::from(!name.is_empty());
        let parts = shown.rsplit(is_separator).take(depth);
        let below_root: usize = parts.map(|part| part.len() + 1).sum();
        let (given, rest) = shown.split_at(shown.len().saturating_sub(below_root));
        [given, &self.known.detector.mask_source_path(rest)].concat()
    }

    pub fn failure(&self, name: &[u8], error: &io::Error) -> Failure {
        let mut failure = Failure::from_io(self.shown(name), error);
        // The cause may name a path too.
        failure.message = (self.known.detector.mask_source_path(&failure.message)).into();
        failure
    }

    /// Why a subfolder is left out, ignore files apart.
    fn refuses(&self, name: &[u8], builds: impl FnOnce() -> bool) -> Option<Skip> {
        if name.starts_with(b".") {
            Some(Skip::Hidden)
        } else if name == b"node_modules" {
            Some(Skip::Dependencies)
        } else if OUTPUT_FOLDERS.contains(&name) && (self.path.is_empty() || builds()) {
            Some(Skip::BuildOutput)
        } else {
            self.scope.excludes(name, true).then_some(Skip::Excluded)
        }
    }

    fn subfolder(&self, name: &[u8], ignores: Option<Ignores>) -> Self {
        Self {
            origin: Arc::clone(&self.origin),
            path: [&self.path, name, b"/"].concat(),
            scope: self.scope.enter(name),
            known: Arc::clone(&self.known),
            ignores,
        }
    }

    /// Steps into a subfolder that git named, which need not be on disk.
    pub fn descend(&self, name: &[u8], summary: &mut Summary) -> Result<Self, Skip> {
        let builds = || {
            let mut found = false;
            Dir::list(&self.real_path(), |name, _, _| found |= is_manifest(name)).is_ok() && found
        };
        if let Some(reason) = self.refuses(name, builds) {
            return Err(reason);
        }
        let mut folder = self.subfolder(name, None);
        folder.configure(&folder.real_path(), summary);
        Ok(folder)
    }

    /// Takes up the folder's own list of entities. If that fails, nothing in it can be masked.
    pub fn learn_entities(&mut self) -> io::Result<()> {
        if let Some(own) = Known::within(&self.real_path()).map_err(io::Error::other)? {
            self.known = own;
        }
        Ok(())
    }

    /// Applies the folder's own `phisweep.toml`. With a broken one, the rules from above stay.
    fn configure(&mut self, real_path: &Path, summary: &mut Summary) {
        match self.scope.with_file(real_path) {
            Ok(scope) => self.scope = scope,
            Err(error) => summary.fail(Failure {
                path: self.shown(config::FILE_NAME.as_bytes()),
                reason: Fault::BadConfiguration,
                message: match error.line {
                    Some(line) => format!("line {line}: {}", error.message),
                    None => error.message,
                },
            }),
        }
    }
}

impl Walker<'_> {
    /// Lists a folder, applies the files in it that hold rules, and counts what is left out.
    pub fn open(&self, folder: &mut Folder, summary: &mut Summary) -> io::Result<Opened> {
        let real_path = folder.real_path();
        let mut signs = Signs::default();
        let mut listing = Listing::default();
        let mut subfolders = Vec::new();
        let dir = Dir::list(&real_path, |name, kind, inode| {
            signs.note(name, kind);
            match source_language(name, kind) {
                _ if kind == Kind::Folder => subfolders.push(name.to_vec()),
                Ok(language) => listing.push(name, language, inode),
                Err(reason) => summary.skip(reason),
            }
        })?;

        // A given folder's own files have been read with those above it.
        let is_given = folder.path.len() == folder.origin.shown_from;
        if signs.entities && !is_given {
            folder.learn_entities()?;
        }
        if signs.configuration && !is_given {
            folder.configure(&real_path, summary);
        }
        if let Some(mut ignores) = folder.ignores.take() {
            let failed = |name: &[u8], error| summary.fail(folder.failure(name, &error));
            ignores.enter(
                self.ignore_files,
                (&dir, &real_path),
                &folder.path,
                &signs,
                failed,
            );
            folder.ignores = Some(ignores);
        }

        let folder = &*folder;
        let named = self.named.within(&real_path);
        let mut path = folder.path.clone();
        let mut verdict = |name: &[u8], is_folder| {
            path.truncate(folder.path.len());
            path.extend_from_slice(name);
            let ignores = folder.ignores.as_ref();
            ignores.map_or(Ok(ignores::Verdict::Kept), |it| {
                it.verdict(&path, is_folder)
            })
        };
        let mut admit = |name: &[u8], is_folder, refusal: Option<Skip>| {
            if named.is_some_and(|named| named.contains(&*name.to_os_str_lossy())) {
                return None;
            }
            match refusal.ok_or_else(|| verdict(name, is_folder)) {
                Ok(reason) => summary.skip(reason),
                Err(Ok(ignores::Verdict::Ignored)) => summary.skip(Skip::Ignored),
                Err(Ok(verdict)) => return Some(verdict),
                Err(Err(error)) => summary.fail(folder.failure(name, &error)),
            }
            None
        };

        let names = &listing.names;
        listing.files.retain(|file| {
            let name = file.name(names);
            let refusal = folder.scope.excludes(name, false).then_some(Skip::Excluded);
            admit(name, false, refusal).is_some()
        });
        // A cold disk reads neighbouring inodes together.
        listing.files.sort_unstable_by_key(|file| file.inode);
        let builds = || signs.manifest || signs.repository;
        let subfolders = subfolders.iter().filter_map(|name| {
            let verdict = admit(name, true, folder.refuses(name, builds))?;
            let ignores = folder.ignores.as_ref().map(|it| it.below(verdict));
            Some(folder.subfolder(name, ignores))
        });
        Ok(Opened {
            dir,
            listing,
            subfolders: subfolders.collect(),
        })
    }
}
