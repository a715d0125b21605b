// The course of an ordering (see order.h). The back end that includes this provides a `team` of
// threads and these, which but for the first return when the whole team has done them:
//   team_leads()                         true for one thread
//   team_wait()
//   TEAM_EACH(step, team, round, count)  step(job, round, i) for every i below count
//   team_centre_bounds(team)             order_centre_step for every item; returns their bounds
//   team_sort(team, keys, spare_keys)    sorts keys and items together, keeping ties in order

TEAM_FUNCTION void order_rounds(order_team *team) {
    const bxw_order_job *job = team->job;
    if (team_leads()) {
        order_begin(job);
    }
    if (job->mesh.header && job->mesh.vertices.type == BXW_FLOAT64) {
        // Bounds are float32, so a second pass finds the digits that the first rounded away.
        team_wait();
        for (int pass = 0; pass < 2; pass++) {
            const bxw_box bounds = team_centre_bounds(team);
            if (team_leads()) {
                order_move_origin(job, bounds);
            }
            team_wait();
        }
    }

    order_round round = {0, morton_grid_make(team_centre_bounds(team))};
    TEAM_EACH(order_key_step, team, &round, job->count);
    for (;;) {
        team_sort(team, order_keys(job, round.index), order_keys(job, round.index + 1));
        TEAM_EACH(order_joint_step, team, &round, job->count);
        if (job->settled[round.index] || round.index + 1 == ORDER_ROUNDS) {
            return;
        }
        round.index++;
        TEAM_EACH(order_clear_step, team, &round, (job->count / ORDER_MIN_RUN) + 1);
        TEAM_EACH(order_run_bounds_step, team, &round, job->count);
        TEAM_EACH(order_rekey_step, team, &round, job->count);
    }
}
