//! The record of the simulators that simfast has created, which are the only ones that it may erase
//! or delete. A name is no evidence: anybody can give a simulator any name.

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use crate::common::prelude::*;
use crate::device::Simulator;

const VERSION: u32 = 1;

pub struct Pool {
    folder: PathBuf,
    /// This supervisor's runtime folder, which identifies it in the record.
    owner: PathBuf,
    /// Where users can delete simulators themselves.
    sdk: String,
    /// Held by whoever is choosing among the pool's simulators, creating one or deleting one.
    pub turn: tokio::sync::Mutex<()>,
}

/// Users keep this file, so every later release must read it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct PoolRecord {
    version: u32,
    simulators: Vec<PoolEntry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct PoolEntry {
    /// Random, and written down before the simulator is created, in case we are killed meanwhile.
    name: String,
    udid: Option<String>,
    runtime_dir: PathBuf,
}

pub struct PoolMember {
    pub simulator: Simulator,
    /// Another supervisor's claims are not known here, so its simulators are left alone.
    pub is_ours: bool,
}

impl Pool {
    pub fn new(folder: PathBuf, owner: PathBuf, sdk: String) -> Pool {
        Pool { folder, owner, sdk, turn: Default::default() }
    }

    /// Those of `all` that are in the record. One that its user has renamed is theirs now.
    pub fn members(&self, all: &[Simulator]) -> Result<Vec<PoolMember>> {
        if !self.file().exists() {
            return Ok(Vec::new());
        }
        self.edit(|entries| {
            let mut members = Vec::new();
            for entry in entries {
                let is_it = |it: &&Simulator| {
                    it.name == entry.name && entry.udid.as_ref().is_none_or(|udid| *udid == it.udid)
                };
                let Ok(simulator) = all.iter().filter(is_it).exactly_one() else { continue };
                entry.udid = Some(simulator.udid.clone());
                if !entry.runtime_dir.exists() {
                    entry.runtime_dir = self.owner.clone();
                }
                let is_ours = entry.runtime_dir == self.owner;
                members.push(PoolMember { simulator: simulator.clone(), is_ours });
            }
            members
        })
    }

    /// Records a simulator that is about to be created, and gives the name for it.
    pub fn register(&self, model: &str) -> Result<String> {
        let name = format!("simfast {:08x} {model}", fastrand::u32(..));
        let entry = PoolEntry { name: name.clone(), udid: None, runtime_dir: self.owner.clone() };
        self.edit(|entries| entries.push(entry)).map(|()| name)
    }

    pub fn note_created(&self, name: &str, udid: &str) -> Result<()> {
        let set_udid = |entry: &mut PoolEntry| entry.udid = Some(udid.into());
        self.edit(|entries| entries.iter_mut().filter(|it| it.name == name).for_each(set_udid))
    }

    pub fn forget(&self, name: &str) -> Result<()> {
        self.edit(|entries| entries.retain(|it| it.name != name))
    }

    fn file(&self) -> PathBuf {
        self.folder.join("pool.json")
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<PoolEntry>) -> T) -> Result<T> {
        let cannot_write = format!("cannot write {}", self.file().display());
        let _lock = self.lock().context(Code::File, &cannot_write)?;
        let before = self.read()?;
        let mut record = before.clone();
        let outcome = change(&mut record.simulators);
        if record != before {
            self.write(&record).context(Code::File, &cannot_write)?;
        }
        Ok(outcome)
    }

    /// Supervisors with different runtime folders share the record.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join("pool.lock"))?;
        lock.lock().map(|()| lock)
    }

    fn read(&self) -> Result<PoolRecord> {
        #[derive(Deserialize)]
        struct VersionOnly {
            version: u32,
        }
        let file = self.file().display().to_string();
        let json = match fs::read(self.file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(PoolRecord { version: VERSION, simulators: Vec::new() });
            }
            json => json.context(Code::File, format_args!("cannot read {file}"))?,
        };
        let json = encoding_rs::UTF_8.decode(&json).0;
        if let Ok(VersionOnly { version }) = serde_json::from_str(&json)
            && version > VERSION
        {
            bail!(Version, "{file} is in format {version}, from a newer simfast; upgrade this one");
        }
        serde_json::from_str(&json).or_else(|error| {
            let record = format!("the record of simfast's own simulators, {file},");
            let advice =
                format!("Mend it; or remove it, and delete those simulators in {}", self.sdk);
            bail!(File, "{record} is damaged ({error}), so none was touched. {advice}")
        })
    }

    fn write(&self, record: &PoolRecord) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer_pretty(&mut draft, record)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(self.file()).map(drop)?)
    }
}
