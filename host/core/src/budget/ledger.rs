//! Who holds how much of the host's memory, and who gets more next. Nothing here waits.
//!
//! A claim is small, and is given memory as it grows, or large, and is given at once all that it may ever need. So a
//! large claim always runs to its end. A small one may have to wait while it holds memory, and is evicted if that
//! memory is what others wait for. So there is no deadlock.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::shortage::{MIB, Shortage};

pub type ClaimId = u64;
pub type AccountId = u64;

/// What the claims of one account may hold, however much is free.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub small_bytes: usize,
    pub large_claims: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// What the claim needs now, with what it holds.
    pub bytes: usize,
    /// What it may come to need. A large claim gets as much of this as there can ever be room for.
    pub most: usize,
    pub may_be_small: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allotment {
    pub bytes: usize,
    pub is_large: bool,
}

impl Allotment {
    fn small(bytes: usize) -> Self {
        Self { bytes, is_large: false }
    }
}

pub type Answer = Result<Allotment, Shortage>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub limit: usize,
    pub kept: usize,
    pub small: usize,
    pub large: usize,
    /// Claims, not bytes.
    pub waiting: usize,
}

struct Claim {
    account: AccountId,
    held: Allotment,
}

struct Account {
    quota: Quota,
    claims: usize,
    small_bytes: usize,
    large_claims: usize,
    /// When it opened its first claim, or last got a large one. The lowest goes next.
    turn: u64,
}

pub struct Ledger {
    limit: usize,
    /// By code and caches, which do not give it back soon.
    kept: usize,
    small: usize,
    /// The part of `small` by which accounts are over their shares.
    excess: usize,
    large: usize,
    claims: HashMap<ClaimId, Claim>,
    accounts: HashMap<AccountId, Account>,
    waiting: BTreeMap<ClaimId, Request>,
    /// It still holds its memory. No other is evicted until it has ended.
    evicted: Option<ClaimId>,
    clock: u64,
}

impl Ledger {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            kept: 0,
            small: 0,
            excess: 0,
            large: 0,
            claims: HashMap::new(),
            accounts: HashMap::new(),
            waiting: BTreeMap::new(),
            evicted: None,
            clock: 0,
        }
    }

    pub fn totals(&self) -> Totals {
        let Self { limit, kept, small, large, .. } = *self;
        Totals { limit, kept, small, large, waiting: self.waiting.len() }
    }

    /// All but the host's own part: its program, queues, histories and requests.
    fn usable(&self) -> usize {
        self.limit.saturating_sub(32 * MIB + self.limit / 10)
    }

    /// Only for the shares of accounts, so that a light plugin runs whatever heavy ones do.
    fn headroom(&self) -> usize {
        self.limit / 8
    }

    fn share(&self) -> usize {
        self.headroom() / 4
    }

    fn over_share(&self, bytes: usize) -> usize {
        bytes.saturating_sub(self.share())
    }

    /// For large claims and the excess together.
    pub fn room(&self) -> usize {
        self.usable().saturating_sub(self.kept + self.headroom())
    }

    fn free(&self) -> usize {
        self.usable().saturating_sub(self.kept + self.small + self.large)
    }

    /// More is kept than when the claims were granted, and they have yet to end.
    pub fn is_overdrawn(&self) -> bool {
        self.large > 0 && self.kept + self.small + self.large > self.usable()
    }

    /// What is kept must leave some room to run in. A large thing is refused before a small one.
    pub fn may_keep(&self, from: usize, to: usize) -> Result<(), Shortage> {
        let (most, others) = (self.usable().saturating_sub(2 * self.headroom()), self.kept - from);
        if to <= from || others + to + to.min(most / 8) <= most {
            return Ok(());
        }
        Err(Shortage::Full { needs: to, kept: others, limit: self.limit })
    }

    pub fn keep(&mut self, from: usize, to: usize) {
        self.kept = self.kept - from + to;
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// A claim that holds nothing yet.
    pub fn open(&mut self, account: AccountId, quota: Quota) -> ClaimId {
        let id = self.tick();
        let new = Account { quota, claims: 0, small_bytes: 0, large_claims: 0, turn: id };
        self.accounts.entry(account).or_insert(new).claims += 1;
        self.claims.insert(id, Claim { account, held: Allotment::small(0) });
        id
    }

    pub fn close(&mut self, id: ClaimId) {
        self.waiting.remove(&id);
        self.evicted.take_if(|evicted| *evicted == id);
        self.allot(id, Allotment::small(0));
        if let Some(Claim { account: key, .. }) = self.claims.remove(&id)
            && let Some(account) = self.accounts.get_mut(&key)
        {
            account.claims -= 1;
            if account.claims == 0 {
                self.accounts.remove(&key);
            }
        }
    }

    /// None where the answer is to come from [`Self::next_answer`].
    pub fn request(&mut self, id: ClaimId, request: Request) -> Option<Answer> {
        let held = self.claims[&id].held;
        if request.bytes <= held.bytes {
            return Some(Ok(held));
        } else if held.is_large {
            return Some(Err(Shortage::TooLarge {
                needs: request.bytes,
                room: held.bytes,
                limit: self.limit,
            }));
        } else if self.waiting.is_empty() && self.fits_small(id, &request, 0) {
            return Some(Ok(self.allot(id, Allotment::small(request.bytes))));
        }
        self.waiting.insert(id, request);
        None
    }

    /// To be called after every change, until there is none.
    pub fn next_answer(&mut self) -> Option<(ClaimId, Answer)> {
        let (id, answer) = self.decide()?;
        self.waiting.remove(&id);
        match answer {
            Ok(allotment) => _ = self.allot(id, allotment),
            Err(Shortage::Evicted { .. }) => self.evicted = Some(id),
            Err(_) => {}
        }
        Some((id, answer))
    }

    fn decide(&self) -> Option<(ClaimId, Answer)> {
        let (room, limit, waiting) =
            (self.room(), self.limit, || self.waiting.iter().map(|(id, it)| (*id, it)));
        let next_large = waiting()
            .filter(|(id, request)| request.bytes <= room && self.may_be_large(*id, request))
            .min_by_key(|(id, _)| self.account(*id).turn)
            .map(|(id, request)| (id, request.most.clamp(request.bytes, room)));
        let spoken_for = |id| next_large.filter(|(next, _)| *next != id).map_or(0, |(_, bytes)| bytes);
        let small = waiting().filter(|(id, request)| self.fits_small(*id, request, spoken_for(*id)));

        if let Some((id, request)) = small.min_by_key(|(id, _)| self.account(*id).small_bytes) {
            Some((id, Ok(Allotment::small(request.bytes))))
        } else if let Some((id, request)) = waiting().find(|(_, request)| request.bytes > room) {
            Some((id, Err(Shortage::TooLarge { needs: request.bytes, room, limit })))
        } else if let Some((id, bytes)) = next_large.filter(|(id, bytes)| self.fits_large(*id, *bytes)) {
            Some((id, Ok(Allotment { bytes, is_large: true })))
        } else {
            Some((self.victim(next_large)?, Err(Shortage::Evicted { limit })))
        }
    }

    fn account(&self, id: ClaimId) -> &Account {
        &self.accounts[&self.claims[&id].account]
    }

    fn held(&self, id: ClaimId) -> usize {
        self.claims[&id].held.bytes
    }

    /// An account's further claims wait to start until those under way have space to grow.
    fn is_further(&self, id: ClaimId) -> bool {
        self.held(id) == 0 && self.account(id).small_bytes > 0
    }

    /// What the account's small claims would hold.
    fn small_after(&self, id: ClaimId, request: &Request) -> usize {
        self.account(id).small_bytes - self.held(id) + request.bytes
    }

    fn is_entitled(&self, id: ClaimId, request: &Request) -> bool {
        request.may_be_small && !self.is_further(id) && self.small_after(id, request) <= self.share()
    }

    /// The excess takes at most a third of the room, and none of what the next large claim has `spoken_for`.
    fn fits_small(&self, id: ClaimId, request: &Request, spoken_for: usize) -> bool {
        let (account, after) = (self.account(id), self.small_after(id, request));
        let margin = if self.is_further(id) { self.share() / 2 } else { 0 };
        let more = request.bytes - self.held(id) + margin;
        if !request.may_be_small || after > account.quota.small_bytes || more > self.free() {
            return false;
        }
        let spare = (self.room() / 3).min(self.room() - spoken_for);
        let excess = self.excess - self.over_share(account.small_bytes) + self.over_share(after + margin);
        let has_space =
            after + margin <= self.share() || (excess <= spare && excess + self.large <= self.room());
        self.is_entitled(id, request) || (has_space && self.small + more <= self.headroom() + spare)
    }

    fn may_be_large(&self, id: ClaimId, request: &Request) -> bool {
        let account = self.account(id);
        account.large_claims < account.quota.large_claims && !(request.may_be_small && self.is_further(id))
    }

    fn fits_large(&self, id: ClaimId, bytes: usize) -> bool {
        let (small, held) = (self.account(id).small_bytes, self.held(id));
        let excess = self.excess - self.over_share(small) + self.over_share(small - held);
        self.large + excess + bytes <= self.room() && bytes <= self.free() + held
    }

    /// The youngest waiting claim of the account that holds most, where waiting alone would not do.
    fn victim(&self, next_large: Option<(ClaimId, usize)>) -> Option<ClaimId> {
        let is_next = |id: ClaimId| next_large.is_some_and(|(next, _)| next == id);
        let holders = || self.waiting.keys().copied().filter(|id| self.held(*id) > 0 && !is_next(*id));
        let victim = holders().min_by_key(|id| Reverse((self.account(*id).small_bytes, *id)))?;

        let mut by_account = HashMap::<AccountId, usize>::new();
        holders().for_each(|id| *by_account.entry(self.claims[&id].account).or_default() += self.held(id));
        let excess: usize = by_account.values().map(|bytes| self.over_share(*bytes)).sum();
        let stuck = excess.max(by_account.values().sum::<usize>().saturating_sub(self.headroom()));
        let blocks_large = next_large.is_some_and(|(_, bytes)| stuck + bytes > self.room());
        let blocks_share = self.waiting.iter().any(|(id, request)| {
            self.is_entitled(*id, request)
                && request.bytes - self.held(*id) > self.free()
                && self.small_after(*id, request) < self.account(victim).small_bytes
        });
        (self.evicted.is_none() && (blocks_large || blocks_share)).then_some(victim)
    }

    fn allot(&mut self, id: ClaimId, new: Allotment) -> Allotment {
        let (share, now) = (self.share(), self.tick());
        let Some(claim) = self.claims.get_mut(&id) else { return new };
        let Some(account) = self.accounts.get_mut(&claim.account) else { return new };
        let old = std::mem::replace(&mut claim.held, new);
        let part = |it: Allotment, is_large: bool| if it.is_large == is_large { it.bytes } else { 0 };
        self.excess -= account.small_bytes.saturating_sub(share);
        account.small_bytes = account.small_bytes - part(old, false) + part(new, false);
        self.excess += account.small_bytes.saturating_sub(share);
        self.small = self.small - part(old, false) + part(new, false);
        self.large = self.large - part(old, true) + part(new, true);
        account.large_claims = account.large_claims - usize::from(old.is_large) + usize::from(new.is_large);
        if new.is_large {
            account.turn = now;
        }
        new
    }
}
