//! The flag of the commands that ask before they act.

use std::io::BufRead;

#[derive(clap::Args)]
pub struct ConsentFlag {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
}

impl ConsentFlag {
    /// Asks, unless the flag has answered.
    pub fn is_given(&self) -> anyhow::Result<bool> {
        if self.yes {
            return Ok(true);
        }
        eprint!("Go ahead? [y/N] ");
        let mut answer = String::new();
        std::io::stdin().lock().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}
