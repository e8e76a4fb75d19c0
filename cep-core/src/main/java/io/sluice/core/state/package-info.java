/** State that operators keep by key, and the encoding in which it is saved. */
@NullMarked
package io.sluice.core.state;

import org.jspecify.annotations.NullMarked;
