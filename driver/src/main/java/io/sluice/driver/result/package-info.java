/** Result sets over frames, and the JDBC objects that their getters give. */
@NullMarked
package io.sluice.driver.result;

import org.jspecify.annotations.NullMarked;
