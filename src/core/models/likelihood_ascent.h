/*
 * Finds the most probable values of a few unknowns, given many independent trials and a standard
 * normal prior on each unknown. The sum of the outer products of the trials' slopes stands in for
 * the curvature (the BHHH method), so about ten rounds are enough.
 */
#ifndef GEOPROF_LIKELIHOOD_ASCENT_H
#define GEOPROF_LIKELIHOOD_ASCENT_H

enum
{
    MOST_ASCENT_UNKNOWNS = 20
};

typedef struct
{
    int trials, unknowns;
    const double *weights; /* of the trials */
    const void *context;
    /*
     * Writes each trial's log likelihood and, unless `slopes` is NULL, a row for each trial with
     * its derivatives by the unknowns.
     */
    void (*measure)(const void *context, const double *unknowns, double *logs, double *slopes);
} Likelihood;

/* Starts from the given unknowns. */
void likelihood_ascend(const Likelihood *likelihood, double *unknowns);

#endif
