/** Turns conditionals that have no joint into a model file that has one. */
@NullMarked
package dev.jointly.internal.repair;

import org.jspecify.annotations.NullMarked;
