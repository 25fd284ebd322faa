/** What the Bayesian models share: seeded chains, their diagnostics, and calibration. */
@NullMarked
package dev.jointly.internal.bayes;

import org.jspecify.annotations.NullMarked;
