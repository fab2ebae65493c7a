package io.headgate.server.proxy;

import io.headgate.core.admission.Decision;
import io.headgate.core.call.CallSpec;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.ProviderProfile;
import io.headgate.server.request.Rewrite;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * A call as it goes to admission, and what each attempt needs to send it.
 *
 * @param outputCap the operator's cap on output, or {@link Limits#UNSET}
 * @param conversation the conversation that the call adds a turn to
 */
record CallPlan(
        Intake intake,
        ParsedBody body,
        CallSpec spec,
        long outputCap,
        @Nullable String conversation,
        boolean mayAddUsageOption) {
    CallPlan withoutUsageOption() {
        return new CallPlan(intake, body, spec, outputCap, conversation, false);
    }

    /** Whether the gateway asks for a usage chunk that the caller did not, and so must keep it from the caller. */
    boolean addsUsageOption(ProviderProfile profile) {
        return mayAddUsageOption
                && (spec.api() == Api.CHAT || spec.api() == Api.COMPLETIONS)
                && spec.streamed()
                && profile.reportsStreamUsageOnRequest()
                && !body.inspection().asksForUsage();
    }

    /** The caller owns the result. */
    ByteBuf bodyFor(Decision.Granted grant) {
        ProviderProfile profile = grant.channel().profile();
        Rewrite rewrite = new Rewrite(grant.providerModel(), outputCap, capField(profile), addsUsageOption(profile));
        return body.inspection().rewrite(body.buffer().bytes(), rewrite);
    }

    private String capField(ProviderProfile profile) {
        if (spec.api() == Api.RESPONSES) {
            return intake.route().path().equals("/responses") ? "max_output_tokens" : "";
        }
        return spec.api() == Api.CHAT ? profile.chatCapField() : "max_tokens";
    }
}
