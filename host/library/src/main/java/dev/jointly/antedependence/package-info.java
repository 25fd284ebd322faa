/** The data and priors of an antedependence model. */
@NullMarked
package dev.jointly.antedependence;

import org.jspecify.annotations.NullMarked;
