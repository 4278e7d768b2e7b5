size: 16
policy: lru
limits: {keys: 1, bytes: 2}
global:
  region: south
  owner: {team: cache, pager: cache-oncall}
exports:
  address:
    cachePort: 6379
