/** Chen's odds ratio decomposition, the check of Theorem 1, and the joint that it assembles. */
@NullMarked
package dev.jointly.internal.compatibility;

import org.jspecify.annotations.NullMarked;
