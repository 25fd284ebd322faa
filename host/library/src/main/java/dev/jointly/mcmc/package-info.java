/** Posterior summaries, and the results of simulation-based calibration. */
@NullMarked
package dev.jointly.mcmc;

import org.jspecify.annotations.NullMarked;
