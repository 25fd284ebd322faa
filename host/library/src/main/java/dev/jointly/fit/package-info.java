/** The result of a maximum-likelihood or pseudo-likelihood fit. */
@NullMarked
package dev.jointly.fit;

import org.jspecify.annotations.NullMarked;
