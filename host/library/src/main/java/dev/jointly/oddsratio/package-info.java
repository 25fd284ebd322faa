/** The verdict of the compatibility check, and Chen's odds-ratio decomposition. */
@NullMarked
package dev.jointly.oddsratio;

import org.jspecify.annotations.NullMarked;
