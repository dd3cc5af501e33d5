//! What each vertical measures and drives.

use std::ops::RangeInclusive;

pub struct Vertical {
    pub name: &'static str,
    pub sensors: &'static [Sensor],
    /// Amounts that a rule may set or limit. None is negative or fractional.
    pub outputs: &'static [Sensor],
    /// Each is a subject, "is" and a state.
    pub flags: &'static [&'static str],
    /// What can be on or off.
    pub devices: &'static [&'static str],
    /// What can be open or closed.
    pub openings: &'static [&'static str],
    /// What can be raised or sent.
    pub alerts: &'static [&'static str],
    pub actions: &'static [&'static str],
    /// What has numbered settings.
    pub selectors: &'static [&'static str],
}

pub struct Sensor {
    /// Its last word names the parameter.
    pub phrase: &'static str,
    /// A pattern of the ways to write one unit. Each number of a prompt draws its own.
    pub unit: &'static str,
    pub range: RangeInclusive<i64>,
    /// The range is in tenths, and the parameter is a Float.
    pub is_float: bool,
}

const fn whole(phrase: &'static str, unit: &'static str, low: i64, high: i64) -> Sensor {
    Sensor {
        phrase,
        unit,
        range: low..=high,
        is_float: false,
    }
}

const fn tenths(phrase: &'static str, unit: &'static str, low: i64, high: i64) -> Sensor {
    Sensor {
        is_float: true,
        ..whole(phrase, unit, low, high)
    }
}

const CELSIUS: &str = "(°C| °C| degrees| degrees Celsius| C)";
const PERCENT: &str = "(%| percent)";
const AMPS: &str = "( A| amps)";
const VOLTS: &str = "( V| volts)";

pub static VERTICALS: [Vertical; 5] = [HOME, INDUSTRIAL, WEARABLE, AUTOMOTIVE, AGRICULTURE];

const HOME: Vertical = Vertical {
    name: "home",
    sensors: &[
        whole("temperature", CELSIUS, 5, 40),
        whole("freezer temperature", CELSIUS, -30, 5),
        whole("humidity", PERCENT, 20, 95),
        whole("CO2", " ppm", 400, 2500),
        whole("light level", " lux", 5, 800),
        whole("noise", " dB", 30, 100),
        whole("power draw", "( W| watts)", 100, 7000),
        whole("smoke density", " ppm", 10, 400),
        whole("water flow", " ml/min", 20, 900),
        whole("sump depth", " cm", 5, 90),
        tenths("room temperature", CELSIUS, 150, 290),
    ],
    outputs: &[
        whole("brightness", PERCENT, 5, 100),
        whole("fan speed", " rpm", 200, 2400),
        whole("speaker volume", PERCENT, 10, 95),
        whole("heater power", " W", 200, 3000),
    ],
    flags: &[
        "the door is open",
        "the window is closed",
        "motion is detected",
        "the house is empty",
        "the alarm is armed",
        "the oven is on",
        "the owner is away",
        "the filter is blocked",
    ],
    devices: &[
        "fan",
        "heater",
        "boiler",
        "porch light",
        "dehumidifier",
        "air purifier",
        "sump pump",
        "lamp",
        "air conditioner",
    ],
    openings: &["blinds", "garage door", "skylight", "water valve"],
    alerts: &["alarm", "leak warning", "smoke alert", "notification"],
    actions: &[
        "lock the door",
        "dim the lights",
        "ring the bell",
        "boost the ventilation",
        "heat the floor",
        "notify the owner",
    ],
    selectors: &["mode", "scene", "program"],
};

const INDUSTRIAL: Vertical = Vertical {
    name: "industrial",
    sensors: &[
        whole("level", " mm", 100, 1500),
        whole("pressure", "( kPa| kilopascals)", 4, 900),
        whole("bearing temperature", CELSIUS, 40, 180),
        whole("vibration", " mm/s", 2, 60),
        whole("motor current", AMPS, 5, 250),
        whole("flow rate", " l/min", 10, 600),
        whole("load", " kg", 50, 5000),
        whole("torque", " Nm", 20, 950),
        whole("gas concentration", " ppm", 10, 1000),
        whole("belt tension", " N", 100, 3000),
        tenths("supply voltage", VOLTS, 180, 300),
    ],
    outputs: &[
        whole("spindle speed", " rpm", 500, 9000),
        whole("feed", " mm/min", 20, 800),
        whole("valve opening", PERCENT, 5, 100),
        whole("burner output", " kW", 10, 400),
    ],
    flags: &[
        "the guard is closed",
        "the button is pressed",
        "the hatch is open",
        "the operator is present",
        "the line is jammed",
        "the clamp is locked",
        "the tank is full",
        "the bypass is active",
    ],
    devices: &[
        "pump",
        "conveyor",
        "compressor",
        "mixer",
        "chiller",
        "motor",
        "exhaust fan",
        "burner",
        "press",
    ],
    openings: &["inlet valve", "relief valve", "damper", "drain"],
    alerts: &[
        "siren",
        "fault signal",
        "overload alarm",
        "maintenance alert",
    ],
    actions: &[
        "trip the breaker",
        "reject the part",
        "halt the robot",
        "vent the vessel",
        "lift the hoist",
        "purge the chamber",
    ],
    selectors: &["recipe", "stage", "class"],
};

const WEARABLE: Vertical = Vertical {
    name: "wearable",
    sensors: &[
        whole("heart rate", " bpm", 35, 200),
        whole("pulse", "( bpm| beats per minute)", 35, 200),
        whole("battery", PERCENT, 3, 95),
        whole("blood oxygen", PERCENT, 75, 99),
        whole("step count", "", 500, 15000),
        whole("acceleration", " mg", 200, 4000),
        whole("UV index", "", 1, 12),
        whole("altitude", "( m| metres)", 100, 5000),
        whole("glucose", " mg/dL", 50, 300),
        whole("stress score", "", 10, 99),
        tenths("skin temperature", CELSIUS, 340, 410),
    ],
    outputs: &[
        whole("screen brightness", PERCENT, 5, 100),
        whole("headphone volume", " dB", 40, 100),
        whole("sampling frequency", " Hz", 5, 400),
        whole("haptic strength", PERCENT, 10, 100),
    ],
    flags: &[
        "the wearer is asleep",
        "the watch is charging",
        "the phone is connected",
        "the strap is loose",
        "a workout is running",
        "the wrist is raised",
        "the screen is locked",
    ],
    devices: &[
        "display",
        "buzzer",
        "GPS",
        "backlight",
        "power saver",
        "radio",
        "recorder",
    ],
    openings: &["workout screen", "emergency menu"],
    alerts: &["reminder", "fall alarm", "health warning", "alert"],
    actions: &[
        "vibrate the band",
        "call the carer",
        "sync the data",
        "pause the workout",
        "log an event",
        "warn the wearer",
    ],
    selectors: &["zone", "profile", "activity"],
};

const AUTOMOTIVE: Vertical = Vertical {
    name: "automotive",
    sensors: &[
        whole("speed", "( km/h| kph)", 5, 180),
        whole("coolant temperature", CELSIUS, 60, 130),
        whole("outside temperature", CELSIUS, -20, 15),
        whole("tyre pressure", " kPa", 120, 340),
        whole("fuel level", PERCENT, 3, 60),
        whole("engine rpm", "", 300, 7500),
        whole("distance", " cm", 15, 400),
        whole("steering angle", " degrees", 3, 90),
        whole("charge", PERCENT, 5, 98),
        whole("range", " km", 10, 300),
        tenths("battery voltage", VOLTS, 100, 150),
    ],
    outputs: &[
        whole("charging current", AMPS, 6, 250),
        whole("throttle", PERCENT, 10, 100),
        whole("motor torque", " Nm", 30, 600),
        whole("boost", " kPa", 20, 220),
    ],
    flags: &[
        "the brake is pressed",
        "the belt is fastened",
        "the ignition is on",
        "the boot is open",
        "the cable is plugged in",
        "the seat is occupied",
        "a trailer is attached",
        "the road is wet",
    ],
    devices: &[
        "radiator fan",
        "starter",
        "seat heater",
        "charger",
        "cruise control",
        "headlamp",
        "demister",
        "fuel pump",
    ],
    openings: &["sunroof", "tailgate", "grille shutter"],
    alerts: &[
        "chime",
        "collision warning",
        "service alert",
        "parking alarm",
    ],
    actions: &[
        "apply the brakes",
        "fold the mirrors",
        "unlock the doors",
        "extend the spoiler",
        "warn the driver",
        "cut the engine",
    ],
    selectors: &["gear", "mode", "position"],
};

const AGRICULTURE: Vertical = Vertical {
    name: "agriculture",
    sensors: &[
        whole("soil moisture", PERCENT, 8, 70),
        whole("air temperature", CELSIUS, -8, 42),
        whole("wind speed", " km/h", 3, 90),
        whole("rainfall", " mm", 1, 80),
        whole("relative humidity", PERCENT, 30, 99),
        whole("sunlight", " W/m2", 50, 1100),
        whole("ammonia", " ppm", 5, 60),
        whole("silo weight", " kg", 200, 9000),
        whole("trough level", " cm", 4, 70),
        whole("salinity", " ppm", 200, 3000),
        tenths("water pH", "", 45, 90),
    ],
    outputs: &[
        whole("fertiliser dose", " ml", 10, 500),
        whole("vent opening", PERCENT, 5, 100),
        whole("feed ration", " g", 100, 4000),
        whole("irrigation flow", " l/h", 20, 900),
    ],
    flags: &[
        "rain is forecast",
        "the gate is shut",
        "the boom is down",
        "the tank is empty",
        "the soil is frozen",
        "the barn is occupied",
        "the sun is up",
        "the hopper is loaded",
    ],
    devices: &[
        "sprinkler",
        "irrigation",
        "mister",
        "grain dryer",
        "grow light",
        "feeder",
        "aerator",
        "sprayer",
    ],
    openings: &["vents", "shade screen", "sluice", "drip valve"],
    alerts: &["frost alarm", "blight warning", "drought alert", "message"],
    actions: &[
        "water the crop",
        "cover the seedlings",
        "refill the trough",
        "spray the field",
        "cool the barn",
        "text the farmer",
    ],
    selectors: &["phase", "plot", "season"],
};
