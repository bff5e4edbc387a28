//! The record of the simulators that simfast has created, which are the only ones that it may erase
//! or delete. A name is no evidence: anybody can give a simulator any name.

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use crate::common::prelude::*;
use crate::device::Simulator;

const VERSION: u32 = 1;

pub struct Pool {
    folder: PathBuf,
    /// The runtime folder, which has the claims.
    owner: PathBuf,
    /// Where users can delete simulators themselves.
    sdk: String,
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
        Pool { folder, owner, sdk }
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
                let [simulator] = all.iter().filter(is_it).collect::<Vec<_>>()[..] else {
                    continue;
                };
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

    /// Gives the name under which to create a simulator.
    pub fn announce(&self, model: &str) -> Result<String> {
        let name = format!("simfast {:08x} {model}", fastrand::u32(..));
        let entry = PoolEntry { name: name.clone(), udid: None, runtime_dir: self.owner.clone() };
        self.edit(|entries| entries.push(entry)).map(|()| name)
    }

    pub fn note_created(&self, name: &str, udid: &str) -> Result<()> {
        self.edit(|entries| {
            entries
                .iter_mut()
                .filter(|it| it.name == name)
                .for_each(|it| it.udid = Some(udid.into()))
        })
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
        struct Stamp {
            version: u32,
        }
        let file = self.file();
        let json = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(PoolRecord { version: VERSION, simulators: Vec::new() });
            }
            json => json.context(Code::File, format_args!("cannot read {}", file.display()))?,
        };
        let json = encoding_rs::UTF_8.decode(&json).0;
        if let Ok(Stamp { version }) = serde_json::from_str(&json)
            && version > VERSION
        {
            bail!(
                Version,
                "{} is in format {version}, from a newer simfast; upgrade this one",
                file.display()
            );
        }
        serde_json::from_str(&json).map_err(|error| {
            Code::File.with(format!(
                "the record of simfast's own simulators, {}, is damaged ({error}), so none was touched. Mend it; or remove it, and delete those simulators in {}",
 file.display(), self.sdk
            ))
        })
    }

    fn write(&self, record: &PoolRecord) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer_pretty(&mut draft, record)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(self.file()).map(drop)?)
    }
}
