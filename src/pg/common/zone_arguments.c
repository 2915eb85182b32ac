#include "pg/common/zone_arguments.h"

#include "pg/common/arguments.h"

Rule arg_rule(FunctionCallInfo fcinfo, Rule fallback)
{
    static const char *const words[] = {[RULE_MINMAX] = "minmax",
                                        [RULE_AREA] = "area",
                                        [RULE_MASS] = "mass",
                                        [RULE_SIZE] = "size",
                                        NULL};

    return (Rule)arg_word(fcinfo, "rule", words, (int)fallback);
}

Levels arg_levels(FunctionCallInfo fcinfo)
{
    Rule rule = arg_rule(fcinfo, RULE_AREA);
    int count = 0;
    double *values = arg_numbers(fcinfo, "levels", &count);

    return values ? checked_levels(rule, values, count) : default_levels(rule);
}
