/** Users, their passwords, and the check of each login. */
@NullMarked
package io.sluice.gateway.login;

import org.jspecify.annotations.NullMarked;
