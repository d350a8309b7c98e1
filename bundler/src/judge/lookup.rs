//! Finds a judge's profile among the built-in profiles, the user's and the project's.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Address, Judge, Profiles};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::user_config;
use crate::platform::paths;
use crate::text::wording::listed;

impl Judge {
    /// Returns the judge profile called `name`. It merges the built-in profile, the user's file and then the
    /// `project`'s tables, and each later source overrides the keys that it sets.
    pub fn named(name: &str, project: &[&Profiles]) -> Result<Self> {
        let layers = layers(project)?;
        merged(name, &layers).ok_or_else(|| {
            let names: BTreeSet<_> = layers.iter().map(|layer| &layer.name).collect();
            let file =
                user_config::judges_file().map(|file| format!(" to {}", paths::shown(&file))).unwrap_or_default();
            fault!("no judge is called `{name}`").help(format!("use one of {}, or add a profile{file}", listed(names)))
        })
    }

    /// Returns the judge that hosts the problem at `url`. The user's profiles are tried before the built-in ones.
    pub fn at_address(url: &str, project: &[&Profiles]) -> Result<Option<Self>> {
        let (address, layers) = (Address::of(url), layers(project)?);
        for judge in layers.iter().rev().filter_map(|layer| merged(&layer.name, &layers)) {
            if judge.hosts.iter().flatten().any(|known| address.is_under(known)) {
                return Ok(Some(judge));
            }
        }
        Ok(None)
    }
}

fn merged(name: &str, layers: &[Judge]) -> Option<Judge> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    layers.iter().filter(|layer| plain(&layer.name) == plain(name)).cloned().reduce(Judge::overridden_by)
}

/// Returns every judge profile unmerged, in order of precedence: the built-in ones first and the project's last.
fn layers(project: &[&Profiles]) -> Result<Vec<Judge>> {
    let built_in: Profiles = files::parse_toml(Path::new("judges.toml"), include_str!("judges.toml"))?;
    let personal = match user_config::judges_file().filter(|path| path.exists()) {
        Some(path) => files::parse_toml(&path, &files::read_text(&path)?)?,
        None => Profiles::new(),
    };
    let all = [&built_in, &personal].into_iter().chain(project.iter().copied()).flatten();
    Ok(all.map(|(name, layer)| Judge { name: name.clone(), ..layer.clone() }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge_at(url: &str) -> Option<String> {
        Judge::at_address(url, &[]).unwrap().map(|judge| judge.name)
    }

    #[test]
    fn a_judge_has_its_subdomains() {
        assert_eq!(judge_at("https://M1.codeforces.com:443/contest/1/problem/A").as_deref(), Some("codeforces"));
    }

    #[test]
    fn a_name_elsewhere_in_the_address_is_not_the_host() {
        for url in ["https://notcodeforces.com/a", "https://x.example/codeforces.com", "https://cses.fi@x.example/", ""]
        {
            assert_eq!(judge_at(url), None, "{url}");
        }
    }
}
