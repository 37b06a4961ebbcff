#include <csignal>
#include <cstdio>
#include <sstream>
#include <thread>

#include <CLI/CLI.hpp>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <ermine/base/error.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/base/threads.hpp>
#include <ermine/cli/commands.hpp>
#include <ermine/loader/locations.hpp>
#include <ermine/pipeline/provenance.hpp>

namespace {

/// The first Ctrl-C asks the work to stop and tidy up. A second one ends the process at once.
void stop_on_signal(int signal) {
  ermine::request_interrupt();
  std::signal(signal, SIG_DFL);
}

std::unique_ptr<ermine::Team> team;

int fail(const char* message, int code) {
  // What fails on every rank is the leader's to report, and it ends the others well within this time.
  if (team && team->rank() != 0) std::this_thread::sleep_for(std::chrono::seconds(5));
  ermine::print_lines(std::string("error: ") + message, stderr);
  return code;
}

void add_flags(CLI::App& command, const std::vector<ermine::SettingFlag>& flags, ermine::CommandLine& line) {
  using Shape = ermine::SettingFlag::Shape;
  for (const ermine::SettingFlag& known : flags) {
    ermine::SettingFlag& flag = line.flags.emplace_back(known);
    if (flag.shape == Shape::on || flag.shape == Shape::step) {
      command.add_flag_callback(
          flag.name, [&flag] { flag.given = {"true"}; }, flag.help);
    } else if (flag.shape == Shape::list) {
      command.add_option(flag.name, flag.given, flag.help)
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name("LIST");
    } else {
      command.add_option_function<std::string>(
          flag.name, [&flag](const std::string& text) { flag.given = {text}; }, flag.help);
    }
  }
}

/// Only `run` is shared out, and it compares the ranks' specs itself. The leader does any other command alone,
/// so a rank with other arguments would be passed over.
void require_same_command(const std::string& name, const std::vector<std::string>& arguments) {
  std::string text;
  for (const std::string& argument : arguments) text += argument + '\0';
  ermine::require_same_job(*team, {{"commands", name}, {"arguments", name == "run" ? "" : text}});
}

int dispatch(int argc, char** argv) {
  CLI::App app("What each training row does to a penalised linear model.", "ermine");
  app.set_version_flag("--version", ermine::version());
  app.require_subcommand(1);
  ermine::CommandLine line;
  int threads = 0;
  int (*command)(const ermine::CommandLine&) = nullptr;

  const auto add = [&](const char* name, const char* help, decltype(command) action) {
    CLI::App* sub = app.add_subcommand(name, help);
    sub->add_option("--plugin-path", line.plugin_folders, "Another folder of plugins")
        ->type_name("DIR")
        ->allow_extra_args(false);
    sub->callback([&command, action] { command = action; });
    return sub;
  };
  const auto takes_spec = [&](CLI::App* sub, const char* subject = "SPEC", const char* help = "A YAML spec") {
    sub->add_option(subject, line.subject, help)->required();
    sub->add_option("OVERRIDES", line.overrides, "Changes to the spec, as key.path=value")
        ->expected(0, -1)
        ->allow_extra_args();
    return sub;
  };
  const auto writes_results = [&](CLI::App* sub) {
    sub->add_option("--out", line.out, "The folder for the results (default: results/NAME)")->type_name("DIR");
    sub->add_flag("--overwrite", line.overwrite, "Replace the results that are there");
    sub->add_option("--threads", threads, "Threads to use (default: one for each core)")
        ->check(CLI::Range(1, 1024));
    return sub;
  };
  CLI::App* run = writes_results(takes_spec(add("run", "Run a spec", ermine::run_command)));
  run->add_option("--shard", line.shard, "Run only part I of N of the cells")->type_name("I/N");
  run->add_flag("--fresh", line.fresh, "Reuse no cell of an earlier run");
  CLI::App* merge = writes_results(add("merge", "Join the shards of a study", ermine::merge_command));
  merge->add_option("DIR", line.shard_folders, "The shards' folders")->required();
  merge->get_option("--out")->required();
  const auto takes_data = [&](CLI::App* sub, const std::vector<ermine::SettingFlag>& own_flags) {
    writes_results(takes_spec(sub, "DATA", "A table (CSV, xlsx, Stata, ...) or an array; - is standard input"));
    add_flags(*sub, ermine::file_flags(), line);
    add_flags(*sub, own_flags, line);
  };
  takes_data(add("audit", "Find the rows that matter in a data file", ermine::audit_command),
             ermine::audit_flags());
  takes_data(add("suggest", "Say which rows with a blank label to label next", ermine::suggest_command),
             ermine::suggest_flags());
  takes_spec(add("check", "Validate a spec and show its plan, without running it", ermine::check_command));
  CLI::App* plugins = add("plugins", "List the plugins, describe one, or test one with `plugins check LIBRARY`",
                          ermine::plugins_command);
  plugins->add_option("NAME", line.subject, "A plugin, or check");
  plugins->add_option("LIBRARY", line.overrides, "The library to check, and its parameters as key=value");
  plugins->add_flag("--markdown", line.markdown, "Write the reference page");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::fputs(app.help().c_str(), stderr);
    std::ostringstream complaint;
    const int code = app.exit(error, std::cout, complaint);
    ermine::print_lines(complaint.str(), stderr);
    return code == 0 ? 0 : 2;
  }
  team = ermine::join_team();
  line.team = team.get();
  if (team) require_same_command(app.get_subcommands().at(0)->get_name(), {argv + 1, argv + argc});
  const bool leads = !team || team->rank() == 0;
  if (!leads && command != ermine::run_command) return 0;
  if (threads > 0) ermine::set_thread_limit(threads);
  const ermine::ThreadScope thread_scope;
#ifdef __GLIBC__
  // Blocks of work reuse freed memory, where the default would fault in new pages for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
#endif
  if (leads) ermine::Progress::enable();
  std::signal(SIGINT, stop_on_signal);
  std::signal(SIGTERM, stop_on_signal);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a size limit then fails as on a full disk
  return command(line);
}

int run_and_report(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const ermine::InputError& error) {
    return fail(error.what(), 2);
  } catch (const ermine::Interrupted&) {
    return fail("interrupted; no results were changed, and a study resumes when it is run again", 130);
  } catch (const std::bad_alloc&) {
    return fail("out of memory. Use fewer rows, features or threads", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int code = run_and_report(argc, argv);
  std::fflush(stdout);
  if (team) team->leave(code);
  return code;
}
