/** Maximum likelihood and pseudo-likelihood for networks, lattices and families. */
@NullMarked
package dev.jointly.internal.fit;

import org.jspecify.annotations.NullMarked;
