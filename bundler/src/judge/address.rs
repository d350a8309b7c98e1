//! Splits the URL of a problem's page into the parts that tell one problem from another.

/// The URL query parameters that only choose the language of the statement.
const LANGUAGE_PARAMETERS: [&str; 4] = ["lang", "language", "locale", "hl"];

pub struct Address<'a> {
    /// The host name, in lower case and without `www.` or a port.
    pub host: String,
    pub segments: Vec<&'a str>,
    /// The query parameters that do not choose a language, sorted, followed by the fragment.
    pub rest: Vec<&'a str>,
    pub language: Option<&'a str>,
}

impl<'a> Address<'a> {
    pub fn of(url: &'a str) -> Self {
        let after_scheme = url.split_once("://").map_or("", |(_, after)| after);
        let (before, fragment) = after_scheme.split_once('#').unwrap_or((after_scheme, ""));
        let (location, query) = before.split_once('?').unwrap_or((before, ""));
        let mut parts = location.split('/');
        let host = parts.next().and_then(|authority| authority.rsplit('@').next()?.split(':').next());
        let host = host.unwrap_or_default().to_lowercase();
        let is_language = |pair: &&str| pair.split_once('=').is_some_and(|(key, _)| LANGUAGE_PARAMETERS.contains(&key));
        let (languages, mut rest): (Vec<_>, Vec<_>) = query.split('&').partition(is_language);
        rest.sort_unstable();
        rest.push(fragment);
        rest.retain(|part| !part.is_empty());
        Self {
            host: host.strip_prefix("www.").unwrap_or(&host).to_owned(),
            segments: parts.filter(|segment| !segment.is_empty()).collect(),
            rest,
            language: languages.first().copied(),
        }
    }

    /// Returns whether this address is on `host` or on one of its subdomains. `host` may be written as a URL.
    pub fn is_under(&self, host: &str) -> bool {
        let url = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
        format!(".{}", self.host).ends_with(&format!(".{}", Address::of(&url).host))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_may_be_written_as_a_url() {
        assert!(Address::of("https://m.judge.example/a").is_under("https://www.Judge.example/"));
    }
}
