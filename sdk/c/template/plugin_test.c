// Run by `make test`. A file whose name ends in _test.c is no part of the plugin.

#include <assert.h>
#include <stdio.h>

#include "homeostat.h"

int main(void) {
  hs_pass pass = {.parent = HS_JSON({"metadata": {"name": "hello"}, "spec": {"who": "world"}})};
  hs_children children = {0};
  assert(hs_desire(&pass, &children) == NULL && children.count == 1);
  assert(hs_is_string(HS_AT(children.items[0].body, "data", "greeting"), "Hello, world"));
  puts("it greets");
}
