/** Monte Carlo answers, for models past exact reach: annealing and Gibbs sampling. */
@NullMarked
package dev.jointly.internal.montecarlo;

import org.jspecify.annotations.NullMarked;
