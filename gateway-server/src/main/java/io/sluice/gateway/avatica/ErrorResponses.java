package io.sluice.gateway.avatica;

import io.sluice.driver.protocol.Reply;
import java.util.List;
import org.apache.calcite.avatica.AvaticaSeverity;
import org.apache.calcite.avatica.remote.Service;

/** Failures in Avatica's form, with no stack trace. */
public final class ErrorResponses {
  private ErrorResponses() {}

  public static Service.Response of(Reply.Failure failure) {
    return new Service.ErrorResponse(
        List.of(),
        failure.message(),
        Service.ErrorResponse.UNKNOWN_ERROR_CODE,
        failure.sqlState(),
        AvaticaSeverity.ERROR,
        null);
  }
}
