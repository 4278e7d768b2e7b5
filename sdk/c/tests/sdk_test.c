// The parts of the SDK that need no host. tests/languages/ runs this natively, with sanitizers.

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../homeostat.h"

#define SAME(actual, expected) assert((actual) && strcmp((actual), (expected)) == 0)

static hs_json parse(const char *text) { return hs_parse(hs_bytes_of(text)); }

static void a_path_is_followed_past_values_that_look_like_it(void) {
  hs_json json = parse(
      " { \"a\\\"\" : \"b}\", \"x\": [{\"b\": 1}], \"\\u0061\": {\"n\": null, \"b\" : 9007199254740993 } }");
  assert(hs_to_integer(HS_AT(json, "a", "b"), 0) == 9007199254740993);
  assert(!HS_AT(json, "a", "n").text && !HS_AT(json, "b").text && !HS_AT(json, "x", "b").text);
  assert(hs_to_members(json).count == 3 && hs_to_list(HS_AT(json, "x")).count == 1);
  assert(hs_to_members(parse("{ }")).count == 0 && hs_to_list(parse("[ ]")).count == 0);
}

static void only_a_whole_number_that_fits_is_an_integer(void) {
  const char *others[] = {"1.5", "1e3", "\"1\"", "9223372036854775808", "true", ""};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) assert(hs_to_integer(parse(others[i]), 7) == 7);
  assert(hs_to_integer(hs_integer(INT64_MIN), 0) == INT64_MIN);
}

static void escapes_are_decoded_and_what_c_cannot_hold_is_replaced(void) {
  SAME(hs_to_string(parse("\"\\u00e9\\u2603\\ud83d\\ude00\\n\\/\"")), "é☃😀\n/");
  SAME(hs_to_string(parse("\"\\u0000 \\ud83d \\ude00\"")), "\uFFFD \uFFFD \uFFFD");
}

static void what_is_absent_is_left_out(void) {
  hs_json none = hs_string(NULL);
  SAME(HS_OBJECT({"a", none}, {"b", HS_ARRAY(none, hs_boolean(true), HS_JSON(null))}).text,
                 "{\"b\":[true,null]}");
}

static const char *random_text(const char *signs) {
  size_t length = (size_t)rand() % 24;
  char *text = hs_allocate(length + 1, 1);
  while (length--) text[length] = signs[(size_t)rand() % strlen(signs)];
  return text;
}

static void any_text_stays_text_as_a_key_and_as_a_value(void) {
  for (int i = 0; i < 5000; i++) {
    const char *text = random_text("\"\\{}[],:u0 \n\x01\x7f\xc3");
    hs_json object = HS_OBJECT({text, hs_string(text)});
    SAME(hs_to_string(HS_AT(object, text)), text);
    assert(hs_to_members(object).count == 1);
  }
}

static void malformed_text_is_read_within_its_bounds(void) {
  for (int i = 0; i < 50000; i++) {
    hs_json json = {random_text("\"\"\\\\{}[],:ud80a ")};
    const char *found[] = {HS_AT(json, "a").text, hs_to_string(json), parse(json.text).text};
    for (size_t j = 0; j < 3; j++) assert(!found[j] || strlen(found[j]) <= strlen(json.text));
    assert(hs_to_list(json).count + hs_to_members(json).count <= strlen(json.text));
  }
}

static void a_step_outlives_the_buffers_that_it_was_made_from(void) {
  char word[] = "first";
  const char *command[] = {word, NULL};
  uint32_t after[] = {0};
  hs_plan plan = {0};
  for (uint32_t i = 0; i < 9; i++) {
    hs_step step = {.target.name = word, .request.command = command, .after = after, .after_count = 1};
    assert(hs_add_step(&plan, step) == i);
  }
  word[0] = 'x', command[0] = NULL, after[0] = 5;
  SAME(plan.steps[0].target.name, "first");
  SAME(plan.steps[8].request.command[0], "first");
  assert(plan.steps[8].after[0] == 0);
}

static void ready_names_a_failed_child_before_one_that_only_lags(void) {
  hs_change changes[] = {
      {.target = {.kind = "Job", .name = "a"}, .state = HS_MISSING, .desired = {"{}"}},
      {.target = {.kind = "Job", .name = "b"}, .state = HS_FOREIGN, .desired = {"{}"}, .owner = "Helm"},
      {.state = HS_DRIFTED,
       .desired = {"{}"},
       .options = HS_JSON({"update": "hold"})}, {.state = HS_SURPLUS},
      };
  hs_json ready = hs_ready((hs_diff){changes, 4}, NULL);
  SAME(hs_to_string(HS_AT(ready, "reason")), "ChildFailed");
  SAME(hs_to_string(HS_AT(ready, "message")), "Job b: its name is taken: Helm (and 1 more not ready)");
  assert(hs_is_string(HS_AT(hs_ready((hs_diff){changes + 2, 2}, NULL), "status"), "True"));
}

int main(void) {
  srand(1);
  a_path_is_followed_past_values_that_look_like_it();
  only_a_whole_number_that_fits_is_an_integer();
  escapes_are_decoded_and_what_c_cannot_hold_is_replaced();
  what_is_absent_is_left_out();
  any_text_stays_text_as_a_key_and_as_a_value();
  malformed_text_is_read_within_its_bounds();
  a_step_outlives_the_buffers_that_it_was_made_from();
  ready_names_a_failed_child_before_one_that_only_lags();
}
