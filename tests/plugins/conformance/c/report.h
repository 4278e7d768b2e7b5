// What the SDK's types look like in a report.

#ifndef REPORT_H
#define REPORT_H

#include "homeostat.h"

hs_json greeting(void);
hs_json or_null(hs_json json);
const char *hex(hs_bytes bytes);
hs_json names_of(hs_list objects);
hs_json error_report(const hs_error *error);
hs_json reply_report(const hs_reply *reply);
hs_json outcomes_report(hs_outcomes outcomes);
hs_json diff_report(const hs_pass *pass, hs_diff diff);

#endif
