/** Short programs to copy. */
@NullMarked
package io.sluice.examples;

import org.jspecify.annotations.NullMarked;
